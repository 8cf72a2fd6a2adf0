// `npm run bench`: measures the product and its baselines side by side, on private servers.
import { mkdtemp, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { findTool, startServers } from '../src/cli/servers/index.js';
import { Deployment } from '../test/support/deployment.js';
import { Figures } from './figures.js';
import { CONNECTIONS, Wrk } from './load/wrk.js';
import { peakMemoryOf, Rig } from './rig.js';
import { bare } from './scenarios/baselines.js';
import { buy } from './scenarios/buying.js';
import { GROUPS, SCENARIOS } from './scenarios/index.js';

const command = new Command('npm run bench --')
  .addArgument(
    new Argument('[what...]', 'groups or single scenarios')
      .choices([...Object.keys(GROUPS), ...Object.keys(SCENARIOS)])
      .default(['core']),
  )
  .option('--rounds <count>', 'how often each is measured', Number, 3)
  .option('--seconds <count>', 'how long each load lasts', Number, 4)
  .parse();
const { rounds, seconds } = command.opts<{ rounds: number; seconds: number }>();
const asked = (command.processedArgs[0] as string[]).flatMap((name) => GROUPS[name] ?? name);
// Other loads are sized by the peak rate.
const wanted = new Set(['buy', ...asked]);

const folder = await mkdtemp(join(tmpdir(), 'seckill-bench-'));
const wrk = await findTool('wrk', console.error);
const servers = await startServers(join(folder, 'servers'), console.error);
const deployment = new Deployment(servers.settings, { BUYER_RATE_LIMIT: undefined });
try {
  // Every command of a millisecond or more, for the longest stall.
  await deployment.withRedis((redis) =>
    redis.config('SET', 'slowlog-log-slower-than', 1000, 'slowlog-max-len', 100_000),
  );
  const app = await (await deployment.create()).start();
  const warmUp = new Rig(deployment, app, new Wrk(wrk, folder, 2), new Figures());
  const rig = new Rig(deployment, app, new Wrk(wrk, folder, seconds), new Figures());

  console.error('Warming up');
  for (const scenario of [bare, buy]) await scenario(warmUp);
  await bare(rig);
  for (let round = 1; round <= rounds; round++) {
    console.error(`Round ${round} of ${rounds}`);
    for (const name of wanted) {
      await SCENARIOS[name]?.(rig);
      await bare(rig);
    }
  }
  rig.figures.add('Memory at peak', await peakMemoryOf(app), 'MB');

  const machine = `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`;
  console.log(`\n${machine}; ${CONNECTIONS} connections, ${rounds} rounds of ${seconds} s\n`);
  console.log(rig.figures.toMarkdown());
} finally {
  await deployment.killAll();
  await servers.stop();
  await rm(folder, { recursive: true, force: true });
}
process.exit(0);
