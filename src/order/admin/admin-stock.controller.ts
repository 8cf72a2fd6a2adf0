// The admin routes on an activity that concern its orders: stock, audit, history and export.
import { Body, Controller, Get, Param, Put, Query, StreamableFile } from '@nestjs/common';
import { ApiParam, ApiTags } from '@nestjs/swagger';
import {
  ActivityIdParam,
  ActivityTable,
  AdminActivityView,
  adminActivityViewOf,
  EXAMPLE_SKU,
  positionOf,
} from '../../activity/index.js';
import {
  Clock,
  ForAdmins,
  notFound,
  Operation,
  Problem,
  Whole,
  type List,
} from '../../platform/index.js';
import { HistoryPoint, MAX_STOCK, StockHistory } from '../../stock/index.js';
import type { LedgerPage } from '../ledger/ledger-page.js';
import { Ledger } from '../ledger/ledger.js';
import { Audit, AuditView } from './audit.js';
import { ExportQuery, ShippingList } from './shipping-list.js';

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
    private readonly history: StockHistory,
    private readonly shippingList: ShippingList,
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

  @Get('history')
  @Operation('Read how many units were held and sold over time', {
    description: 'At most about 240 points, oldest first. Each holds until the next.',
    lists: HistoryPoint,
    problems: ['not_found'],
  })
  async readHistory(@Param('id') id: string): Promise<List<HistoryPoint>> {
    return { data: await this.history.read(await this.activities.numberOf(id)), nextCursor: null };
  }

  @Get('orders.csv')
  @Operation('Download the shipping list', {
    description: 'CSV in UTF-8 that opens properly in Excel. Amounts are in major units.',
    produces: 'text/csv',
    problems: ['not_found'],
  })
  async exportOrders(
    @Param('id') id: string,
    @Query() query: ExportQuery,
  ): Promise<StreamableFile> {
    const { activity } = await this.activities.get(id);
    return new StreamableFile(this.shippingList.stream(activity, query), {
      type: 'text/csv; charset=utf-8',
      disposition: `attachment; filename="${activity.id}-${query.status}.csv"`,
    });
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
  page.mayHaveRoom = true;
  page.locked.hasChanges = true;
}
