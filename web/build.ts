// Bundles the pages into dist/web: an HTML file for each, and assets named by their content.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const SOURCE = fileURLToPath(new URL('.', import.meta.url));
const TARGET = join(SOURCE, '../dist/web');

/** The demo's page is a bundle of its own, so the real one holds no pretending. */
const PAGES = {
  buyer: { title: 'Flash sales', script: 'buyer/main.tsx', style: 'buyer/buyer.css' },
  demo: { title: 'Flash sales', script: 'buyer/demo.tsx', style: 'buyer/buyer.css' },
  dashboard: {
    title: 'Seckill dashboard',
    script: 'dashboard/main.tsx',
    style: 'dashboard/dashboard.css',
  },
};

/** Returns the asset's path on the server. */
async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: SOURCE,
    entryPoints: [entry],
    entryNames: '[name]-[hash]',
    outdir: join(TARGET, 'assets'),
    loader: { '.svg': 'copy' },
    target: ['chrome100', 'safari15.4', 'firefox100'],
    format: 'esm',
    charset: 'utf8',
    bundle: true,
    minify: true,
    write: false,
  });
  const [output] = outputFiles;
  if (!output) throw new Error(`Nothing was built from ${entry}`);
  await writeFile(output.path, output.contents);
  await writeFile(`${output.path}.gz`, gzipSync(output.contents));
  await writeFile(`${output.path}.br`, brotliCompressSync(output.contents));
  return `/assets/${basename(output.path)}`;
}

await rm(TARGET, { recursive: true, force: true });
await mkdir(join(TARGET, 'assets'), { recursive: true });
const icon = await bundle('common/icon.svg');
for (const [name, { title, script, style }] of Object.entries(PAGES)) {
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="${icon}">
<link rel="stylesheet" href="${await bundle(style)}">
<script type="module" src="${await bundle(script)}"></script>
</head>
<body><noscript>This page needs JavaScript. 本页面需要启用 JavaScript。</noscript></body>
</html>
`;
  await writeFile(join(TARGET, `${name}.html`), html);
}
