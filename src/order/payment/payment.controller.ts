// The routes through which the shop's backend reports payments and refunds.
import { Body, Controller, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiBody, ApiParam, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { ForAdmins, Operation, pageOf, type List } from '../../platform/index.js';
import {
  PaymentInput,
  PaymentQuery,
  PaymentView,
  paymentViewOf,
  RefundInput,
} from './payment.dto.js';
import { Payments } from './payments.js';
import { Refunds } from './refunds.js';

@ApiTags('Admin: payments')
@ForAdmins()
@Controller('v1/admin/payments')
export class PaymentController {
  constructor(
    private readonly payments: Payments,
    private readonly refunds: Refunds,
  ) {}

  @Post()
  @Operation('Report a payment', {
    description: 'Look at `status`: a payment that cannot pay for its order is a `refund_due`.',
    status: [
      [201, 'Stored'],
      [200, 'This `paymentId` was stored before, with this outcome'],
    ],
    returns: PaymentView,
  })
  async reportPayment(@Body() input: PaymentInput, @Res() reply: FastifyReply): Promise<void> {
    const { payment, isNew } = await this.payments.report(input);
    reply.code(isNew ? 201 : 200).send(paymentViewOf(payment));
  }

  @Get()
  @Operation('List payments, newest first', { lists: PaymentView, problems: ['not_found'] })
  async listPayments(@Query() query: PaymentQuery): Promise<List<PaymentView>> {
    return pageOf(await this.refunds.listPayments(query), query, ({ no }) => no, paymentViewOf);
  }

  @Post(':paymentId/refund')
  @ApiParam({ name: 'paymentId', type: String, example: 'pay-1' })
  @ApiBody({ type: RefundInput, required: false })
  @Operation('Note a refund that the shop made', {
    description: 'This closes a refund due, or makes a paid order `refunded`. No money moves.',
    returns: PaymentView,
    problems: ['not_found'],
  })
  async refundPayment(
    @Param('paymentId') paymentId: string,
    @Body() { restock }: RefundInput,
  ): Promise<PaymentView> {
    return paymentViewOf(await this.refunds.refund(paymentId, restock));
  }
}
