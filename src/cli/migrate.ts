import { migrate, openDataSource, readEnvironment, readSome } from '../platform/index.js';

export async function applyMigrations(): Promise<void> {
  const settings = readSome(readEnvironment(), 'DATABASE_URL', 'DATABASE_TLS');
  const dataSource = await openDataSource(settings, []);
  const applied = await migrate(dataSource);
  await dataSource.destroy();
  console.log(applied.length > 0 ? `Applied ${applied.join(', ')}` : 'The schema is up to date');
}
