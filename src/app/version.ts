import { createRequire } from 'node:module';

/** This file runs from dist/src/app. */
export const { version: VERSION } = createRequire(import.meta.url)('../../../package.json') as {
  version: string;
};
