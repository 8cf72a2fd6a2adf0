// The modules, put together. Each imports only those listed after it.
import { Module, type DynamicModule } from '@nestjs/common';
import { ActivityModule, ActivityRow } from '../activity/index.js';
import { DeliveryRow, EndpointRow, NotificationModule } from '../notification/index.js';
import { OrderModule, OrderRow, PaymentRow } from '../order/index.js';
import { PlatformModule, type Settings } from '../platform/index.js';
import { StockModule, StockRow } from '../stock/index.js';

const ENTITIES = [EndpointRow, DeliveryRow, OrderRow, PaymentRow, ActivityRow, StockRow];

@Module({})
export class AppModule {
  static with(settings: Settings, extras: DynamicModule[] = []): DynamicModule {
    return {
      module: AppModule,
      imports: [
        ...extras,
        NotificationModule,
        OrderModule,
        ActivityModule,
        StockModule,
        PlatformModule.with(settings, ENTITIES),
      ],
    };
  }
}
