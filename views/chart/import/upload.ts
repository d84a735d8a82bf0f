// Uploads a file a few chunks at a time, so that it is never entirely in memory.

import type { ImportLimits } from "../tools.gen.ts";

const maxConcurrentChunks = 4;

/** The delay before each retry of a call, in milliseconds. */
const retryDelays = [300, 1000, 3000];

type Send = (part: { index: number; offset: number; data: string }) => Promise<unknown>;

export class Upload {
  readonly file: File;
  private readonly limits: ImportLimits;
  private readonly send: Send;
  /** The bytes of each chunk that the server has stored, from which a retry resumes. */
  private readonly stored = new Map<number, number>();
  /** The maximum bytes per call: a whole chunk, unless the host rejects that. */
  private partSize: number;
  private largestAcceptedSize = 0;

  constructor(file: File, limits: ImportLimits, send: Send) {
    this.file = file;
    this.limits = limits;
    this.send = send;
    this.partSize = limits.chunk;
  }

  get received(): number {
    return [...this.stored.values()].reduce((sum, bytes) => sum + bytes, 0);
  }

  /** Sends the missing bytes, and stops at the first chunk that fails after all retries. */
  async run(signal: AbortSignal, onProgress: () => void): Promise<void> {
    const pendingIndexes = Array.from({ length: Math.ceil(this.file.size / this.limits.chunk) }, (_, index) => index);
    const runWorker = async () => {
      for (let index = pendingIndexes.shift(); index !== undefined; index = pendingIndexes.shift()) {
        await this.sendChunk(index, signal, onProgress);
      }
    };
    try {
      await Promise.all(Array.from({ length: maxConcurrentChunks }, runWorker));
    } finally {
      pendingIndexes.length = 0;
    }
  }

  private async sendChunk(index: number, signal: AbortSignal, onProgress: () => void) {
    const chunk = this.file.slice(index * this.limits.chunk, (index + 1) * this.limits.chunk);
    for (let offset = this.stored.get(index) ?? 0; offset < chunk.size;) {
      offset += await this.sendPart(chunk, index, offset, signal);
      this.stored.set(index, offset);
      onProgress();
    }
  }

  /** Sends as much from `offset` as the host accepts, and returns the byte count. */
  private async sendPart(chunk: Blob, index: number, offset: number, signal: AbortSignal): Promise<number> {
    for (let failures = 0; ; failures++) {
      const { partSize } = this;
      const part = chunk.slice(offset, offset + partSize);
      const data = await readBase64(part);
      signal.throwIfAborted();
      try {
        await this.send({ index, offset, data });
        this.largestAcceptedSize = Math.max(this.largestAcceptedSize, part.size);
        return part.size;
      } catch (error) {
        if (failures === retryDelays.length) throw error;
        await new Promise((resolve) => setTimeout(resolve, retryDelays[failures]));
        // Hosts have no standard "too large" error, so any failure at an untested size reduces the size.
        this.partSize = Math.min(
          this.partSize,
          Math.max(Math.ceil(partSize / 4), this.largestAcceptedSize, this.limits.part),
        );
      }
    }
  }
}

function readBase64(part: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const url = reader.result as string;
      resolve(url.slice(url.indexOf(",") + 1));
    };
    reader.onerror = () => reject(new Error("The file was changed or moved after you chose it. Choose it again."));
    reader.readAsDataURL(part);
  });
}
