import { Module } from '@nestjs/common';
import { Gate } from './gate.js';
import { StockTable } from './stock-table.js';

@Module({ providers: [Gate, StockTable], exports: [Gate, StockTable] })
export class StockModule {}
