// A monitor's number over time.

import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { t } from '../../kit/i18n';
import { dateAndTime } from '../parts/time';
import { amount, type Monitor } from './monitor';

export interface Point {
  capturedAt: string;
  value: number;
}

const HEIGHT = 220;

function draw(box: HTMLElement, points: Point[], monitor: Monitor): uPlot {
  // A canvas cannot read the page's variables, so the box lends it three of its colours.
  const style = (property: 'color' | 'borderTopColor' | 'outlineColor') => () => getComputedStyle(box)[property];
  const lines = { stroke: style('borderTopColor'), width: 1 };
  const axis = { stroke: style('color'), grid: lines, ticks: lines };
  const limit = (monitor.when?.below ?? monitor.when?.above) as number | undefined;
  const value = (_: uPlot, number: number | null) => (number === null ? '–' : amount(number, monitor));
  const series: uPlot.Series[] = [
    { label: t('Time'), value: (_, seconds) => (seconds ? dateAndTime(new Date(seconds * 1000).toISOString()) : '–') },
    { label: t('Value'), stroke: style('outlineColor'), width: 2, value, paths: uPlot.paths.stepped?.({ align: 1 }) },
  ];
  const data: uPlot.AlignedData = [
    points.map(({ capturedAt }) => Date.parse(capturedAt) / 1000),
    points.map((point) => point.value),
  ];
  if (limit !== undefined) {
    series.push({ label: t('Your limit'), stroke: style('color'), dash: [6, 6], value, points: { show: false } });
    (data as number[][]).push(points.map(() => limit));
  }
  const span = data[0][points.length - 1] - data[0][0];
  const form: Intl.DateTimeFormatOptions =
    span > 3 * 86_400
      ? { month: 'short', day: 'numeric' }
      : {
          weekday: span > 43_200 ? 'short' : undefined,
          hour: 'numeric',
          minute: '2-digit',
          second: span < 600 ? '2-digit' : undefined,
        };
  const times = (_: uPlot, ticks: number[]) =>
    ticks.map((seconds) => new Date(seconds * 1000).toLocaleString([], form));
  const axes = [
    { ...axis, space: 100, values: times },
    { ...axis, size: 64 },
  ];
  return new uPlot({ width: box.clientWidth, height: HEIGHT, series, axes, padding: [12, 36, 0, 0] }, data, box);
}

export function Plot({ points, monitor }: { points: Point[]; monitor: Monitor }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = box.current as HTMLElement;
    const plot = draw(element, points, monitor);
    const sizes = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    sizes.observe(element);
    scheme.onchange = () => plot.redraw();
    return () => {
      sizes.disconnect();
      scheme.onchange = null;
      plot.destroy();
    };
  }, [JSON.stringify([points, monitor.when])]);
  const values = points.map(({ value }) => value);
  const [lowest, highest] = [Math.min(...values), Math.max(...values)].map((value) => amount(value, monitor));
  return (
    <figure class="stack tight">
      <div ref={box} class="plot" aria-hidden="true" />
      <figcaption class="quiet">
        {t('Lowest $1, highest $2, since $3.', lowest, highest, dateAndTime(points[0].capturedAt))}
      </figcaption>
    </figure>
  );
}
