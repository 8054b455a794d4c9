import type { NodeTotals } from '../model/keys-report.js';
import type { Census, KeyDetails } from '../model/keys/census.js';
import type { Allowance } from './allowance.js';
import { readFooter, readHeader, UPGRADE } from './envelope.js';
import { BackupError, Input, type Source } from './input.js';
import { layoutOf } from './memory.js';
import { skipModuleData } from './module.js';
import { Repeats } from './repeats.js';
import { EXPIRY_MILLISECONDS, ShortStrings } from './short-strings.js';
import { Name, skipString } from './strings.js';
import { type Format, STRING, ValueReader } from './values.js';

/** Bytes from here up introduce something other than a key. */
const FIRST_OPCODE = 243;
const KEY_METADATA_OR_SLOT_IMPORT = 243;
const SLOT_SIZES = 244;
const FUNCTION_LIBRARY = 245;
const MODULE_DATA = 247;
const IDLE_TIME = 248;
const FREQUENCY = 249;
const PROPERTY = 250;
const TABLE_SIZES = 251;
const EXPIRY_SECONDS = 253;
const DATABASE = 254;
const END = 255;
const RECORDS_AT_A_TIME = 256;

export interface ReadOptions {
  allowance?: Allowance;
  /** Called when the file says that it is the base of an append-only file. */
  onAppendOnlyBase?: () => void;
}

class BackupReader {
  private readonly name: Name;
  private readonly format: Format;
  private readonly values: ValueReader;
  private readonly shortStrings: ShortStrings;
  private product?: string;
  private version?: string;
  private savedAt?: number;
  private db = 0;
  /** Of the next key. */
  private expiresAt = Infinity;
  private expiredKeys = 0;
  private readonly repeats = new Repeats();

  constructor(
    private readonly input: Input,
    private readonly node: string,
    private readonly census: Census,
    private readonly onAppendOnlyBase?: () => void,
  ) {
    this.name = new Name(input);
    this.format = readHeader(input);
    this.values = new ValueReader(input, this.format);
    this.shortStrings = new ShortStrings(input, census);
  }

  read(): NodeTotals {
    const { input, census, node } = this;
    const [keysBefore, bytesBefore] = [census.totalKeys, census.totalBytes];
    let [records, keysPaidFor] = [0, keysBefore];
    for (let byte = input.byte(); byte !== END; byte = input.byte()) {
      if (++records === RECORDS_AT_A_TIME) {
        input.allowance?.spendRecords(input, records + census.totalKeys - keysPaidFor);
        [records, keysPaidFor] = [0, census.totalKeys];
      }
      if (byte < FIRST_OPCODE) this.readKey(byte);
      else if (byte === EXPIRY_MILLISECONDS) this.expiresAt = input.time();
      else this.readOpcode(byte);
    }
    const checksummed = readFooter(input, this.format);
    const server = this.product && `${this.product} ${this.version}`;
    return {
      node,
      keys: census.totalKeys - keysBefore,
      bytes: census.totalBytes - bytesBefore,
      backup: { server, savedAt: this.savedAt, expiredKeys: this.expiredKeys, checksummed },
    };
  }

  private readKey(typeByte: number): void {
    const { name, values, census, expiresAt } = this;
    if (!values.knows(typeByte)) throw this.unknown(typeByte);
    name.read();
    const bytes = values.read(typeByte, name.end - name.start, expiresAt !== Infinity);
    if (bytes > census.sizeToBeat || name.start === name.end) this.repeats.note(this.input, this.db, name);
    if (expiresAt < (this.savedAt ?? 0)) this.expiredKeys++;
    else
      census.add(
        name.bytes,
        name.start,
        name.end,
        bytes,
        1,
        bytes > census.sizeToBeat ? this.details() : undefined,
        expiresAt !== Infinity,
      );
    this.expiresAt = Infinity;
    if (typeByte === STRING) this.shortStrings.readRun(values.layout, this.savedAt ?? 0);
  }

  private details(): KeyDetails {
    const { node, db, expiresAt, savedAt } = this;
    const { type, encoding, elements } = this.values;
    const ttlMs = expiresAt === Infinity || savedAt === undefined ? undefined : expiresAt - savedAt;
    return { node, db, type, encoding, elements, ttlMs };
  }

  private readOpcode(opcode: number): void {
    const { input } = this;
    switch (opcode) {
      case EXPIRY_SECONDS:
        this.expiresAt = input.view.getUint32(input.take(4), true) * 1000;
        return;
      case DATABASE:
        this.db = input.length();
        return;
      case PROPERTY:
        return this.readProperty();
      case FREQUENCY:
        return input.skip(1);
      case IDLE_TIME:
        return input.skipLengths(1);
      case TABLE_SIZES:
        return input.skipLengths(2);
      case SLOT_SIZES:
        return input.skipLengths(3);
      case FUNCTION_LIBRARY:
        return void skipString(input);
      case MODULE_DATA:
        input.length(); // The module's id.
        return void skipModuleData(input);
      case KEY_METADATA_OR_SLOT_IMPORT:
        return this.format.valkey ? this.skipSlotImport() : this.skipKeyMetadata();
      default:
        throw this.unknown(opcode);
    }
  }

  private readProperty(): void {
    const property = this.name.text();
    if (!['aof-base', 'ctime', 'redis-ver', 'valkey-ver'].includes(property)) return void skipString(this.input);
    const value = this.name.text();
    if (property === 'aof-base') {
      if (value === '1') this.onAppendOnlyBase?.();
    } else if (property === 'ctime') {
      if (/^\d{1,11}$/.test(value)) this.savedAt = Number(value) * 1000;
    } else if (this.product !== 'Valkey' && /^\d[\w.-]{0,31}$/.test(value)) {
      [this.product, this.version] = [property === 'valkey-ver' ? 'Valkey' : 'Redis', value];
      this.values.layout = layoutOf(this.product, value);
    }
  }

  /** A migration's name, then the first and last slot of each of its ranges. */
  private skipSlotImport(): void {
    skipString(this.input);
    this.input.skipLengths(2 * this.input.length());
  }

  /** What modules attached to the next key: for each, a four-byte class and its data. */
  private skipKeyMetadata(): void {
    for (let left = this.input.length(); left > 0; left--) {
      this.input.skip(4);
      skipModuleData(this.input);
    }
  }

  private unknown(typeByte: number): BackupError {
    return new BackupError(`unknown type ${typeByte}`, this.input.offset - 1, UPGRADE);
  }
}

/** Adds every key of a backup to the census. After a BackupError the census is incomplete, and must not be shown. */
export function readBackup(
  source: Source,
  node: string,
  census: Census,
  { allowance, onAppendOnlyBase }: ReadOptions = {},
): NodeTotals {
  return new BackupReader(new Input(source, allowance), node, census, onAppendOnlyBase).read();
}
