// Calls to the engine. Each answers with lines of JSON, and aborting one stops the server's work on it.

import { showError } from "./dom.js";

const MAX_REQUEST_BYTES = 4 << 20;
/** The milliseconds between two tries of a call that the page cannot do without. */
const RETRY = 1000;

/** The server has understood the request, so asking again would not help. */
export class Refusal extends Error {}

/**
 * Yields each line of a call's answer as it arrives.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} request
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Calls[Name][1]>}
 */
export async function* stream(name, request, signal) {
  // One byte past the server's limit is enough to be refused. Sending more may lose the reply that says so.
  const body = request instanceof Blob ? request.slice(0, MAX_REQUEST_BYTES + 1) : JSON.stringify(request);
  const response = await fetch(`api/${name}`, { method: "POST", body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("kalpa does not answer. Is `kalpa web` still running?");
  });
  if (response.status === 400) throw new Refusal(await response.text());
  if (!response.ok || !response.body) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      signal?.throwIfAborted();
      yield JSON.parse(line);
    }
  }
  signal?.throwIfAborted();
}

/**
 * Makes a call that has one answer.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Calls[Name][1]>}
 */
export async function call(name, request, signal) {
  const answers = [];
  for await (const answer of stream(name, request, signal)) answers.push(answer);
  if (answers.length === 0) throw new Error("kalpa's answer was cut short.");
  return answers[0];
}

/**
 * Makes a call until the server answers it or refuses it.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} request
 * @returns {Promise<Calls[Name][1]>}
 */
export async function callUntilAnswered(name, request) {
  for (;;) {
    try {
      return await call(name, request);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      showError(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }
}
