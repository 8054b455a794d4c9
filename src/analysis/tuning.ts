// The figures that the analysis is tuned with, each with its reason. Shares are parts of the excess.

// Verdicts

/** Less than this is no reason to put a name in an alert. */
export const SMALLEST_SHARE = 0.1;
/** Sizes and times are estimates, so this much counts as all. */
export const ENOUGH_EXPLAINED = 0.85;
/** Load is estimated more loosely than memory, so this much is reason enough to ask no further source. */
export const ENOUGH_NAMED = 0.7;
/** With more than this of its tag's total, a key is a problem wherever it lives. */
export const DOMINANT = 0.6;

// Memory

/** Smaller holdings can neither be a cause nor hide one. */
export const SMALLEST_HOLDING = 0.02;
/** What a key takes beyond its MEMORY USAGE: at least a bucket, and at most entries for its name, its expiry and its slot. */
export const [LEAST_OVERHEAD_BYTES, MOST_OVERHEAD_BYTES] = [8, 150];
/** A twin of half a key's size would halve its share, so a key must be this many times what the peer may hide. */
export const TWIN_MARGIN = 2;
/** When twins are paired, another kind of name counts like a size that differs by a third. */
export const OTHER_SHAPE_DISTANCE = 0.3;

// CPU and bandwidth

/** Hundreds of times a GET, and still far too quick for the slow log. */
export const EXPENSIVE_SECONDS = 100e-6;
/** A mean of many cheap calls and a few expensive ones shows only against the peers. Below these it is noise. */
export const [SLOWER_HERE_SECONDS, SLOWER_HERE_TIMES] = [20e-6, 3];
/** A value this large is too large to send even seldom, so its size is to blame and not the rate. */
export const HUGE_VALUE_BYTES = 4 * 2 ** 20;
/** A command that is spread over more keys than this allows is named alone. */
export const SHARE_TO_NAME_KEY = 0.25;
/** A surplus this close to one claim is taken for that claim's twin, since both are estimates. */
export const TWIN_TOLERANCE = 0.25;
/** No call comes with this many PINGs or MULTIs, so they are a flood of their own. */
export const FLOOD_OF_COMPANIONS = 10;
/** Moving this many bytes costs about as much as one more call. */
export const BYTES_PER_CALL = 20_000;
/** Reading a request and writing its reply never takes longer. The rest of the CPU went elsewhere. */
export const MOST_SECONDS_PER_CALL = 50e-6;
/** The shortest request with a key, and its reply. */
export const FEWEST_BYTES_PER_CALL = 25;
/** A command's own time is shared out by the size of its keys, with each call counted as this much more. */
export const EFFORT_OF_CALL_BYTES = 200;
/** No command builds its reply faster than memory is copied. */
export const COPIED_BYTES_PER_SECOND = 5e9;
/** A reply that is no stored value is put together piece by piece. */
export const COMPOSED_BYTES_PER_SECOND = 3e8;

// Exporters' own commands

/** Every probe of every exporter lies between two INFO calls, and takes less than this. */
export const PROBE_SECONDS = 0.005;
/** But for the first few, no call of a scan sizes fewer keys. */
export const FEWEST_KEYS_A_BATCH = 20;
/** Fewer INFO calls a second than this are monitoring, not a flood. */
export const MONITORING_INFO_CALLS = 100;

// Crowding

/** Below this many keys, or evictions in a rate window, chance alone makes shards differ by 20%. */
export const ENOUGH_TO_COMPARE = 200;
/** Fewer do no harm, however uneven they are. */
export const FEWEST_EVICTIONS_A_SECOND = 10;

// Filling

/** A shard counts as filling under the first part of its expected data. At the second it makes no peer look skewed. */
export const [SHORT, CAUGHT_UP] = [0.9, 0.95];
/** Each stretch of this many rate windows must bring this much, so that no shard is filling for ever. */
export const [PATIENCE_WINDOWS, HEADWAY] = [30, 0.01];
/** After this long, a restart that nobody saw no longer explains a small shard. */
export const OLDEST_RESTART_SECONDS = 6 * 3600;
/** Uptimes are whole seconds, so servers that started together can differ by one. */
export const SMALLEST_AGE_GAP_SECONDS = 2;
/** Even tiny keys take no more than this for each byte of the commands that wrote them. */
export const MOST_BYTES_HELD_PER_BYTE_SENT = 4;

// Plans

/** A little under the goal, so that the ratio that is measured afterwards meets it too. */
export const AIM = 1.04;
/** Where the goal is out of reach, moves that gain less than this in all are not worth making. */
export const WORTHWHILE = 0.01;
/** A slot may overshoot the gap by this factor, since one large move beats several small ones. */
export const OVERSHOOT = 1.1;
