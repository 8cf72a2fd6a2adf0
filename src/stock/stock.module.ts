import { Module } from '@nestjs/common';
import { Gate } from './gate.js';
import { StockHistory } from './stock-history.js';
import { StockTable } from './stock-table.js';

@Module({ providers: [Gate, StockTable, StockHistory], exports: [Gate, StockTable, StockHistory] })
export class StockModule {}
