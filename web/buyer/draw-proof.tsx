// What anyone needs to check a draw.
import type { VNode } from 'preact';
import { salePath } from '../common/api.js';
import { Fact } from '../common/parts.js';
import type { Sale } from '../common/shapes.js';
import { words } from './language.js';

export function DrawProof({ sale: { id, draw } }: { sale: Sale }): VNode | null {
  if (!draw) return null;
  return (
    <details class="card">
      <summary>{words.checkDraw}</summary>
      <dl class="facts">
        <Fact name={words.seedHash}>
          <code>{draw.seedHash}</code>
        </Fact>
        {draw.seed && (
          <Fact name={words.seed}>
            <code>{draw.seed}</code>
          </Fact>
        )}
      </dl>
      {draw.seed && <a href={`${salePath(id)}/draw`}>{words.drawList}</a>}
    </details>
  );
}
