import { startApp } from '../app/app.js';
import { readEnvironment, readSettings } from '../platform/index.js';
import { stopOnSignal } from './stop-signal.js';

export async function serve(): Promise<void> {
  const starting = startApp(readSettings(readEnvironment()));
  stopOnSignal(async () => (await starting).stop());
  await starting;
}
