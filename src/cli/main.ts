#!/usr/bin/env node
// The `seckill` command. Each subcommand loads its code only when it runs, so that help is instant.
import { Command } from 'commander';
import { VERSION } from '../app/version.js';
import { StartupError } from '../platform/startup-error.js';
import { SetupError } from './servers/setup.js';

const program = new Command('seckill')
  .description('A flash-sale service that never oversells and never forgets a winner')
  .version(VERSION)
  .addHelpText('after', '\nSettings come from the environment or from .env; see .env.example.');

program
  .command('demo')
  .description('start private Redis, MySQL and RabbitMQ servers, and serve a sample sale on them')
  .addHelpText('after', '\nData and generated secrets are kept in .seckill/. Ctrl-C stops it all.')
  .action(async () => (await import('./demo.js')).demo());

program
  .command('serve')
  .description('apply migrations and serve, on the servers that the settings name')
  .action(async () => (await import('./serve.js')).serve());

program
  .command('migrate')
  .description('apply migrations and exit')
  .action(async () => (await import('./migrate.js')).applyMigrations());

program
  .command('token')
  .description('print a buyer token that is good for a day, for trying the API')
  .argument('<buyer>', "the buyer's id")
  .action(async (buyer: string) => (await import('./token.js')).printToken(buyer));

try {
  await program.parseAsync();
} catch (error) {
  const isPlain = error instanceof StartupError || error instanceof SetupError;
  console.error(isPlain ? `seckill: ${error.message}` : error);
  process.exit(1);
}
