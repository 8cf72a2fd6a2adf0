// A real Redis Cluster on loopback.
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { claimPort, findPrograms, startRedis, type Server } from '../../src/cli/servers/index.js';
import { eventually, times } from './waiting.js';

const PASSWORD = 'cluster-password';
const PRIMARIES = 3;
const SLOTS = 16_384;

export async function ask(
  node: Server,
  command: string,
  ...args: (string | number)[]
): Promise<any> {
  const client = new Redis(node.url, { retryStrategy: null, enableReadyCheck: false });
  client.on('error', () => undefined);
  return client.call(command, ...args).finally(() => client.disconnect());
}

/** With replicas, node n + 3 starts as the replica of node n. */
export async function startCluster(folder: string, { withReplicas = false } = {}) {
  const programs = await findPrograms(console.error);
  const busPorts = await Promise.all(times(PRIMARIES * (withReplicas ? 2 : 1), () => claimPort()));
  const nodes = await Promise.all(
    busPorts.map((busPort, n) =>
      startRedis(programs, join(folder, `node-${n}`), {
        password: PASSWORD,
        extraConfig: [
          'cluster-enabled yes',
          `cluster-port ${busPort}`,
          'cluster-node-timeout 1500',
          'cluster-require-full-coverage no',
          'cluster-replica-validity-factor 0',
          'repl-diskless-sync-delay 0',
        ],
      }),
    ),
  );
  const [first] = nodes as [Server];
  for (const [n, node] of nodes.entries()) {
    const [from, to] = [n, n + 1].map((edge) => Math.floor((edge * SLOTS) / PRIMARIES));
    if (n < PRIMARIES) await ask(node, 'CLUSTER', 'ADDSLOTSRANGE', from!, to! - 1);
    await ask(first, 'CLUSTER', 'MEET', '127.0.0.1', node.process.port, busPorts[n]!);
  }
  for (const [n, replica] of nodes.slice(PRIMARIES).entries()) {
    const primaryId = await ask(nodes[n]!, 'CLUSTER', 'MYID');
    await eventually(() => ask(replica, 'CLUSTER', 'REPLICATE', primaryId));
  }
  await untilHealthy(nodes);
  return {
    nodes,
    env: {
      REDIS_URL: undefined,
      REDIS_PASSWORD: PASSWORD,
      REDIS_CLUSTER_NODES: nodes.map(({ process }) => `127.0.0.1:${process.port}`).join(),
    },
    stop: () => Promise.all(nodes.map((node) => node.process.kill())),
  };
}

export async function untilHealthy(nodes: Server[]): Promise<void> {
  for (const node of nodes) {
    await eventually(async () => {
      const state = (await ask(node, 'CLUSTER', 'INFO')) + (await ask(node, 'INFO', 'replication'));
      const isWhole = state.includes('cluster_state:ok') && state.includes(`slots_ok:${SLOTS}`);
      if (!isWhole || state.includes('master_link_status:down')) throw new Error(state);
    }, 40_000);
  }
}
