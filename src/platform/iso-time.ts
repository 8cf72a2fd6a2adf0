let lastTime = NaN;
let lastText = '';

/** RFC 3339 in UTC. Requests come in crowds that share a millisecond, so the last one is kept. */
export function isoTime(time: number): string {
  if (time !== lastTime) {
    lastText = new Date(time).toISOString();
    lastTime = time;
  }
  return lastText;
}
