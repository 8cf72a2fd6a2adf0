// The buyer's page under `seckill serve`, where signing in and paying happen in the shop.
import { showBuyerPage } from './app.js';

showBuyerPage({});
