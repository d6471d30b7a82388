// What the collector (isolated world) and the tracker (the page's world) say to each other, by DOM events.

import type { Adoption, Limits, WorkReport } from '../../generated/page-types';

export type Order =
  | { do: 'begin'; limits: Limits }
  | { do: 'touch' }
  | { do: 'claim' }
  | { do: 'report'; adopt: Adoption }
  | { do: 'end' };

/** From and to, in epoch milliseconds. */
export type Span = [number, number];

export interface Report extends Omit<WorkReport, 'rests'> {
  /** Whether the page may react to a change only in the next animation frame. */
  reactsInFrames: boolean;
  /** All that is pending is a loop of frames, or that and what is a long way off. */
  onlyLoops: boolean;
  onlyRemote: boolean;
  /** How many frames the longest pending loop has had. */
  turns: number;
}

/** What a custom element declares of itself, by the names of the ARIA attributes. */
export type Declared = Record<string, string | null>;

/** A listener for one of these makes an element clickable. */
export const MOUSE_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'];

export const eventNames = (channel: string) => ({
  order: `${channel}o`,
  report: `${channel}r`,
  progress: `${channel}p`,
  shadow: `${channel}s`,
  listener: `${channel}l`,
  prompt: `${channel}q`,
  attached: `${channel}a`,
  internals: `${channel}i`,
  declared: `${channel}d`,
});
