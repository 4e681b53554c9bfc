/** A resource that opens on first use. An opening that failed is tried again at the next use. */
export class Lazy<Resource extends { close(): Promise<void> }> {
  #opening?: Promise<Resource>;

  constructor(private readonly open: () => Promise<Resource>) {}

  get(): Promise<Resource> {
    this.#opening ??= this.open().catch((error) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  /** The resource, if it has been opened. */
  async ifOpened(): Promise<Resource | undefined> {
    return await this.#opening?.catch(() => undefined);
  }

  async close(): Promise<void> {
    await (await this.ifOpened())?.close();
  }
}
