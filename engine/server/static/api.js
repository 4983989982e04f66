// Talks to the server.

export class Failure extends Error {
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, details);
  }
}

export const apiUrl = (path) => new URL(`../api/v1/${path}`, import.meta.url);

export async function request(path, options) {
  const unreachable = { code: "unreachable", message: "the server does not answer. Is it still running?" };
  const response = await fetch(apiUrl(path), options).catch(() => null);
  if (response?.ok) return response;
  const body = await response?.json().catch(() => null);
  throw new Failure(body?.error ?? unreachable);
}

export async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}

/** For `catch`: lets every failure through but the server's refusal of what was typed. */
export function refusal(failure) {
  if (failure.code !== "bad_input") throw failure;
  return failure;
}

/** One question at a time: asking again withdraws the last one, and its answer is never delivered. */
export class Latest {
  #controller = null;

  async ask(question, onAnswer, onFailure) {
    this.withdraw();
    const { signal } = (this.#controller = new AbortController());
    const deliver = await question(signal).then(
      (answer) => () => onAnswer(answer),
      (failure) => () => onFailure(failure),
    );
    if (!signal.aborted) deliver();
  }

  withdraw() {
    this.#controller?.abort();
  }
}
