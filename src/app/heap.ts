import { setFlagsFromString } from 'node:v8';

/** Fits V8's garbage collector to a server that shares its cores and holds little. */
export function tuneHeap(): void {
  // On a large machine the heap would grow to four times what is in use before it is collected.
  setFlagsFromString('--heap-growing-percent=50');
  // With every core busy, the main thread waits longer for its helpers than their help saves.
  setFlagsFromString('--no-parallel-scavenge');
  // One slow moment would have V8 put all later requests straight into the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
