// A private RabbitMQ node, with its own Erlang port mapper (epmd).
// RabbitMQ takes about a second to save a newly declared quorum queue. Killed sooner, it comes
// back with that queue unusable, so a test must wait between declaring and killing.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { awaitEarlierRun, cleanEnv } from './child.js';
import { openDataFolder, rememberedSecret, writePrivate } from './data-folder.js';
import { claimPort, exchange, LOOPBACK } from './ports.js';
import { findSibling, type Programs } from './programs.js';
import { ServerProcess, type Server } from './server-process.js';

export interface RabbitServer extends Server {
  /** Runs rabbitmqctl against this node, and returns what it prints. */
  control(...args: string[]): Promise<string>;
}

const AMQP_GREETING = 'AMQP\x00\x00\x09\x01';
const EPMD_LIST_NAMES = '\x00\x01n';
const CONTROL_TIMEOUT_MS = 60_000;

export async function startRabbit(programs: Programs, folder: string): Promise<RabbitServer> {
  const { kind, path } = programs.rabbit;
  const home = await openDataFolder(folder, kind);
  const password = await rememberedSecret(home, 'password');
  await rememberedSecret(home, '.erlang.cookie');
  // conda-forge keeps RabbitMQ in lib/rabbitmq/sbin, and Erlang in bin.
  const epmd = findSibling('epmd', join(dirname(path), '../../../bin'));
  const [port, epmdPort, distPort] = await Promise.all([claimPort(), claimPort(), claimPort()]);
  const env = environment(home, dirname(epmd), epmdPort, distPort);
  const command = { name: 'RabbitMQ', folder: home, program: path, args: ['-noinput'], env };

  await awaitEarlierRun(command);
  await writePrivate(join(home, 'rabbitmq.conf'), [
    `listeners.tcp.1 = ${LOOPBACK}:${port}`,
    // Naming a default user also keeps `guest` from being made.
    'default_user = seckill',
    `default_pass = ${password}`,
    'log.console = true',
    'log.file = false',
  ]);
  // A first boot that was cut short can leave a database with no user in it.
  const bootedFile = join(home, 'booted');
  if (!existsSync(bootedFile)) await rm(join(home, 'data'), { recursive: true, force: true });

  const server = new ServerProcess({
    ...command,
    port,
    probe: () => exchange(port, AMQP_GREETING),
    companion: new ServerProcess({
      name: 'epmd',
      folder: home,
      program: epmd,
      args: [],
      env,
      port: epmdPort,
      probe: () => exchange(epmdPort, EPMD_LIST_NAMES),
    }),
  });
  await server.start();
  await writePrivate(bootedFile, []);

  return {
    url: `amqp://seckill:${password}@${LOOPBACK}:${port}`,
    process: server,
    async control(...args: string[]): Promise<string> {
      const options = { cwd: home, env, timeout: CONTROL_TIMEOUT_MS };
      return (await promisify(execFile)(join(dirname(path), 'rabbitmqctl'), args, options)).stdout;
    },
  };
}

/** Points every path at our folder, so that a system-wide RabbitMQ's settings play no part. */
function environment(
  home: string,
  erlangFolder: string,
  epmdPort: number,
  distPort: number,
): NodeJS.ProcessEnv {
  return {
    ...cleanEnv(home),
    PATH: [erlangFolder, process.env.PATH].join(delimiter),
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(epmdPort),
    // These also reach rabbitmqctl. `+fnu` reads file names as UTF-8 in any locale.
    ERL_AFLAGS: '+fnu -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}',
    // Quorum queues record the node's name, so it must never change.
    RABBITMQ_NODENAME: 'seckill@localhost',
    RABBITMQ_DIST_PORT: String(distPort),
    // Makes the start script become the Erlang VM, where it would otherwise stay as its parent.
    RABBITMQ_ALLOW_INPUT: 'true',
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+sbwt none +sbwtdcpu none +sbwtdio none',
    RABBITMQ_CONFIG_FILE: join(home, 'rabbitmq.conf'),
    RABBITMQ_CONFIG_FILES: join(home, 'conf.d'),
    RABBITMQ_CONF_ENV_FILE: join(home, 'rabbitmq-env.conf'),
    RABBITMQ_ADVANCED_CONFIG_FILE: join(home, 'advanced.config'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(home, 'enabled_plugins'),
    RABBITMQ_MNESIA_BASE: join(home, 'data'),
    RABBITMQ_LOG_BASE: home,
    RABBITMQ_PID_FILE: join(home, 'rabbitmq.pid'),
  };
}
