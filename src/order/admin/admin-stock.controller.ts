// The admin routes on an activity that concern its orders: changing stock, and the audit.
import { Body, Controller, Get, Param, Put } from '@nestjs/common';
import { ApiParam, ApiTags } from '@nestjs/swagger';
import { ActivityIdParam, ActivityTable, AdminActivityView } from '../../activity/index.js';
import { adminActivityViewOf, EXAMPLE_SKU, positionOf } from '../../activity/index.js';
import { Clock, ForAdmins, notFound, Operation, Problem, Whole } from '../../platform/index.js';
import { MAX_STOCK } from '../../stock/index.js';
import type { LedgerPage } from '../ledger/ledger-page.js';
import { Ledger } from '../ledger/ledger.js';
import { Audit, AuditView } from './audit.js';

class StockInput {
  @Whole(0, MAX_STOCK, { example: 150, description: 'All units, held and sold ones included' })
  total!: number;
}

@ApiTags('Admin: activities')
@ForAdmins()
@ActivityIdParam()
@Controller('v1/admin/activities/:id')
export class AdminStockController {
  constructor(
    private readonly activities: ActivityTable,
    private readonly ledger: Ledger,
    private readonly audit: Audit,
    private readonly clock: Clock,
  ) {}

  @Put('items/:sku/stock')
  @ApiParam({ name: 'sku', type: String, example: EXAMPLE_SKU })
  @Operation("Set an item's stock, also mid-sale", {
    returns: AdminActivityView,
    problems: ['not_found', 'stock_below_taken'],
  })
  async setStock(
    @Param('id') id: string,
    @Param('sku') sku: string,
    @Body() { total }: StockInput,
  ): Promise<AdminActivityView> {
    const no = await this.activities.numberOf(id);
    const { flag } = await this.ledger.write(no, (page) => setTotal(page, sku, total));
    return adminActivityViewOf(flag, this.clock.now());
  }

  @Get('audit')
  @Operation('Recount an activity from its orders', { returns: AuditView, problems: ['not_found'] })
  auditActivity(@Param('id') id: string): Promise<AuditView> {
    return this.audit.run(id);
  }
}

function setTotal(page: LedgerPage, sku: string, total: number): void {
  const item = positionOf(page.activity, sku);
  if (item < 0) throw notFound('item');
  const counters = page.countersOf(item);
  const taken = counters.held + counters.sold;
  if (total < taken) {
    throw new Problem('stock_below_taken', { detail: `${taken} units are held or sold` });
  }
  counters.total = total;
  page.locked.hasChanges = true;
}
