/** A map of a limited size. When it is full, the entry that was set longest ago is removed. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  constructor(private readonly maxSize: number) {
    super();
  }

  override set(key: Key, value: Value): this {
    super.delete(key);
    super.set(key, value);
    if (this.size > this.maxSize) super.delete(this.keys().next().value!);
    return this;
  }
}
