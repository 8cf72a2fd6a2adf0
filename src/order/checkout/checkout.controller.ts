// A buyer's routes for the orders that they have won.
import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { ActivityIdParam, StateFlags } from '../../activity/index.js';
import {
  CurrentBuyer,
  ForBuyers,
  ListQuery,
  Operation,
  type Buyer,
  type List,
} from '../../platform/index.js';
import { OrderLists } from '../order-lists.js';
import { OrderIdParam, OrderView } from '../order.view.js';
import { SubmitInput } from './checkout.dto.js';
import { Checkout, type OrderRef } from './checkout.js';

interface OrderPath {
  id: string;
  orderId: string;
}

@ApiTags('Buying')
@ForBuyers()
@Controller('v1')
export class CheckoutController {
  constructor(
    private readonly checkout: Checkout,
    private readonly lists: OrderLists,
    private readonly flags: StateFlags,
  ) {}

  @Post('activities/:id/orders/:orderId/submit')
  @ActivityIdParam()
  @OrderIdParam
  @ApiBody({ type: SubmitInput, required: false })
  @Operation('Submit a reserved order', {
    description: 'Gives `paySeconds` to pay, once. Submit again to correct the details.',
    returns: OrderView,
    problems: ['not_found', 'invalid_transition'],
  })
  async submitOrder(
    @Param() path: OrderPath,
    @CurrentBuyer() buyer: Buyer,
    @Body() input: SubmitInput,
  ): Promise<OrderView> {
    return this.checkout.submit(await this.refOf(path, buyer), input);
  }

  @Post('activities/:id/orders/:orderId/cancel')
  @ActivityIdParam()
  @OrderIdParam
  @Operation('Give up an unpaid order', {
    returns: OrderView,
    problems: ['not_found', 'invalid_transition'],
  })
  async cancelOrder(@Param() path: OrderPath, @CurrentBuyer() buyer: Buyer): Promise<OrderView> {
    return this.checkout.cancel(await this.refOf(path, buyer));
  }

  @Get('orders')
  @Operation("List the buyer's recorded orders in all sales", { lists: OrderView })
  listOwnOrders(@CurrentBuyer() buyer: Buyer, @Query() query: ListQuery): Promise<List<OrderView>> {
    return this.lists.listOwn(buyer.id, query);
  }

  private async refOf({ id, orderId }: OrderPath, buyer: Buyer): Promise<OrderRef> {
    const { activity } = await this.flags.get(id);
    return { orderId, owner: { buyerId: buyer.id, activityNo: activity.no } };
  }
}
