// The core sends a call again if the debugger was cut off before the answer came. It must not act twice.

const MOST_KEPT = 64;
/** Only reads have longer answers, and they do no harm if repeated. */
const LONGEST_KEPT = 4096;

const answers = new Map<string, Promise<unknown>>();

export function once(ticket: string, run: () => unknown): Promise<unknown> {
  const answer =
    answers.get(ticket) ??
    (async () => {
      const value = await run();
      if (typeof value === 'string' && value.length > LONGEST_KEPT) answers.delete(ticket);
      return value;
    })();
  answers.set(ticket, answer);
  if (answers.size > MOST_KEPT) answers.delete(answers.keys().next().value as string);
  return answer;
}

/** Before a heap snapshot. An answer may hold part of a secret, which would not be recognised there. */
export function forgetAnswers(): void {
  answers.clear();
}
