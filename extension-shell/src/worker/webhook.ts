// Sends an alert where there is no host to do it. As there, it carries no cookie and follows no redirect.

const TIMEOUT_MS = 15_000;
const REFUSAL_CHARS = 2000;

export async function postJson(url: string, headers: [string, string][], body: unknown): Promise<object> {
  const response = await fetch(url, {
    method: 'POST',
    headers: [...headers, ['Content-Type', 'application/json']],
    body: JSON.stringify(body),
    credentials: 'omit',
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return {
    // A redirect does not tell its status.
    status: response.type === 'opaqueredirect' ? 302 : response.status,
    retryAfterSeconds: Number(response.headers.get('retry-after')) || null,
    said: response.ok ? '' : (await response.text()).slice(0, REFUSAL_CHARS),
  };
}
