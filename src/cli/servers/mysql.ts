// A private MySQL or MariaDB, with one account and an empty `seckill` database.
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { awaitEarlierRun, runToEnd, type Command } from './child.js';
import { openDataFolder, privateFolder, rememberedSecret, writePrivate } from './data-folder.js';
import { claimPort, LOOPBACK } from './ports.js';
import { findSibling, type Program, type Programs } from './programs.js';
import { ServerProcess, type Server } from './server-process.js';

const INITIALISE_TIMEOUT_MS = 180_000;

export async function startMysql(programs: Programs, folder: string): Promise<Server> {
  const program = programs.mysql;
  const home = await openDataFolder(folder, program.kind);
  const password = await rememberedSecret(home, 'password');
  // MariaDB clears its temporary folder when it starts, so servers must not share one.
  await privateFolder(join(home, 'tmp'));
  if (!existsSync(join(home, 'data'))) await initialise(program, home);

  // The server runs this before it accepts connections, so root is never open to anyone.
  const initFile = join(home, 'init.sql');
  const account = `'seckill'@'${LOOPBACK}'`;
  await writePrivate(initFile, [
    `CREATE USER IF NOT EXISTS ${account} IDENTIFIED BY '${password}';`,
    `GRANT ALL ON *.* TO ${account} WITH GRANT OPTION;`,
    `DROP USER IF EXISTS 'root'@'localhost';`,
    'CREATE DATABASE IF NOT EXISTS seckill;',
  ]);

  const port = await claimPort();
  const origin = `mysql://seckill:${password}@${LOOPBACK}:${port}`;
  const server = new ServerProcess({
    name: 'MySQL',
    folder: home,
    program: program.path,
    args: [
      ...commonArgs(),
      `--datadir=${join(home, 'data')}`,
      `--tmpdir=${join(home, 'tmp')}`,
      `--init-file=${initFile}`,
      `--bind-address=${LOOPBACK}`,
      `--port=${port}`,
      // No unix socket, whose path could not be longer than about 100 bytes.
      '--socket=',
      '--pid-file=mysqld.pid',
      '--skip-name-resolve',
      '--skip-log-bin',
      '--performance-schema=OFF',
      '--character-set-server=utf8mb4',
      '--max-connections=500',
      '--innodb-buffer-pool-size=512M',
      ...(isMariadb(program) ? [] : ['--mysqlx=OFF']),
    ],
    port,
    probe: () => logIn(origin),
  });
  await server.start();
  return { url: `${origin}/seckill`, process: server };
}

/** Builds the data beside its final place, so that a killed attempt never counts as finished. */
async function initialise(program: Program, home: string): Promise<void> {
  // Relative paths, because MariaDB's script splits them at spaces.
  const args = [...commonArgs(), '--datadir=./unfinished'];
  const command: Command = {
    name: 'MySQL-initialisation',
    folder: home,
    env: { PATH: process.env.PATH, TMPDIR: join(home, 'tmp') },
    ...(isMariadb(program)
      ? {
          program: findSibling('mariadb-install-db', join(dirname(program.path), '../bin')),
          args: [...args, '--skip-test-db', '--skip-name-resolve'],
        }
      : { program: program.path, args: [...args, '--initialize-insecure', '--skip-log-bin'] }),
  };
  await awaitEarlierRun(command);
  await rm(join(home, 'unfinished'), { recursive: true, force: true });
  await runToEnd(command, INITIALISE_TIMEOUT_MS);
  await rename(join(home, 'unfinished'), join(home, 'data'));
}

/** `--no-defaults` only works as the first argument. */
function commonArgs(): string[] {
  return process.getuid?.() === 0 ? ['--no-defaults', '--user=root'] : ['--no-defaults'];
}

function isMariadb(program: Program): boolean {
  return basename(program.path) === 'mariadbd';
}

/**
 * Without TLS, MySQL's first login after each start needs the server's public key, which is safe
 * to ask for on loopback. That login fills a cache, so later clients need no such option.
 */
async function logIn(uri: string): Promise<void> {
  const connection = await createConnection({
    uri,
    connectTimeout: 2_000,
    allowPublicKeyRetrieval: true,
  });
  await connection.end();
}
