// A chart of the units that orders have held and bought over a sale's life.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { List } from '../common/shapes.js';
import { useReading } from '../common/use-reading.js';
import { activityPath, callAsAdmin } from './admin.js';
import { format, Progress } from './parts.js';

interface Point {
  at: string;
  held: number;
  sold: number;
}

const REST_MS = 3000;
const HEIGHT = 190;
const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
).flat();

export function HistoryChart({ saleId }: { saleId: string }): VNode {
  const reading = useReading(
    () => callAsAdmin<List<Point>>(`GET ${activityPath(saleId)}/history`),
    () => REST_MS,
  );
  const points = reading.value?.data;
  const hasOrders = points?.some(({ held, sold }) => held + sold > 0);
  return (
    <div>
      <h2>Orders over time</h2>
      <Progress of={reading} />
      {points && (hasOrders ? <Plot points={points} /> : <p class="empty">No orders yet.</p>)}
    </div>
  );
}

function Plot({ points }: { points: Point[] }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);

  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const chart = new uPlot(optionsFor(element), [[], [], []], element);
    plot.current = chart;
    const resizing = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      chart.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    plot.current?.setData([
      points.map(({ at }) => Date.parse(at) / 1000),
      points.map(({ held }) => held),
      points.map(({ sold }) => sold),
    ]);
  }, [points]);

  const { held = 0, sold = 0 } = points.at(-1) ?? {};
  const label = `Units over time, ending at ${format.count(held)} held and ${format.count(sold)} sold`;
  return <div ref={frame} class="chart" role="img" aria-label={label} />;
}

function optionsFor(element: HTMLElement): uPlot.Options {
  const style = getComputedStyle(element);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const steps = (label: string, stroke: string): uPlot.Series => ({
    label,
    stroke,
    fill: `${stroke}22`,
    width: 2,
    points: { show: false },
    paths: uPlot.paths.stepped?.({ align: 1 }),
  });
  const axis: uPlot.Axis = {
    stroke: colour('soft'),
    font: `12px ${style.fontFamily}`,
    grid: { stroke: colour('line'), width: 1 },
    ticks: { show: false },
  };
  return {
    width: element.clientWidth,
    height: HEIGHT,
    // Each new reading would undo a zoom.
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { y: { range: (_, __, most) => [0, Math.max(1, most) * 1.1] } },
    series: [
      { value: '{YYYY}-{MM}-{DD} {HH}:{mm}:{ss}' },
      steps('Units held', colour('held')),
      steps('Units sold', colour('sold')),
    ],
    axes: [
      {
        ...axis,
        size: 30,
        space: 110,
        values: (_, times, __, ___, step) => times.map((time) => tickOf(time, step)),
      },
      { ...axis, size: 62, incrs: WHOLE_STEPS },
    ],
  };
}

function tickOf(seconds: number, stepSeconds: number): string {
  const isWithinDay = stepSeconds < 3 * 3600;
  return new Date(seconds * 1000).toLocaleString('en', {
    ...(!isWithinDay && { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    ...(stepSeconds < 60 && { second: '2-digit' }),
    ...(stepSeconds < 1 && { fractionalSecondDigits: 2 }),
  });
}
