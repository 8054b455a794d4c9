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
/** MEMORY USAGE can be half too high, and so can a sampled rate. Claims that add up to more contradict each other. */
export const MOST_CLAIMED = 1.5;
/** Estimates that differ by less than this factor do not say which is the larger. */
export const ALIKE = 1.25;
/** A difference of this many standard errors is no chance. */
export const SURE_ERRORS = 2.5;
/** A twin of half a key's amount would halve its share, so a key must be this many times what the peer may hide. */
export const TWIN_MARGIN = 2;

// Groups

/** With less than this of its family's surplus, a key is one of four or more, and no more to blame than they are. */
export const ONE_OF_A_CROWD = 0.3;
/** The head of Zipf traffic, or a few heavy-tailed sizes, can make up less than this by chance. */
export const SHARE_OF_SHARED_GROUP = 0.3;
/** Two standard errors of these keep a share within about 10 points for memory, and a tie can still be named for load. */
export const MOST_GROUP_ERROR = { memory: 0.06, load: 0.5 };
/** A pattern with this part of a node's keys is one that ordinary traffic falls on, and one with this is all there is. */
export const [COMMON_FAMILY, ONLY_FAMILY] = [0.05, 0.9];
/** Load on more keys of a common family than this is just more traffic. */
export const MOST_KEYS_OF_COMMON_GROUP = 100;

// Memory

/** Smaller holdings can neither be a cause nor hide one. */
export const SMALLEST_HOLDING = 0.02;
/** Fewer keys of a tag say nothing of the rest, and a key with more than one such part of their bytes is an outlier. */
export const FEWEST_TO_SCALE_UP = 10;
/** What a key takes beyond its MEMORY USAGE: at least a bucket, and at most entries for its name, its expiry and its slot. */
export const [LEAST_OVERHEAD_BYTES, MOST_OVERHEAD_BYTES] = [8, 150];

// CPU and bandwidth

/** Hundreds of times a GET, and still far too quick for the slow log. */
export const EXPENSIVE_SECONDS = 100e-6;
/** A mean of many cheap calls and a few expensive ones shows only against the peers. Below these it is noise. */
export const [SLOWER_HERE_SECONDS, SLOWER_HERE_TIMES] = [20e-6, 3];
/** A value this large is too large to send even seldom, so its size is to blame and not the rate. */
export const HUGE_VALUE_BYTES = 4 * 2 ** 20;
/** A command that is spread over more keys than this allows is named alone. */
export const SHARE_TO_NAME_KEY = 0.25;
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

/** Valkey copies a reply that it keeps ready at about this speed, and none of those is larger. */
export const [CACHED_BYTES_PER_SECOND, LARGEST_CACHED_REPLY] = [2e10, 400_000];
/** No command goes over a value more slowly, so a small key cannot be behind a long call. */
export const SLOWEST_BYTES_PER_SECOND = 1e7;
/** Replies of this size come from particular keys, where smaller ones could come from any. */
export const LARGE_REPLY_BYTES = 2048;
/** Accepting and closing a connection costs about as much as this many calls. Fewer a second than the second do not count. */
export const [CALLS_PER_CONNECTION, FEWEST_CONNECTIONS] = [5, 50];
/** A script runs one command at most this often, or else those calls take more bytes than the clients have sent. */
export const MOST_CALLS_IN_SCRIPT = 20;
/** So many kinds of command do not all keep step with a script by chance. */
export const FEWEST_KINDS_IN_SCRIPT = 5;
/** A second of the server's own ranking is this far from the mean, even with many calls. */
export const RANKING_ERROR = 0.1;
/** Beside slots that explain most of the excess, a key with less than this is just the busiest of the ordinary ones. */
export const SHARE_BESIDE_SLOTS = 0.5;

// Causes beyond keys

/** Fewer redirects a second are the ordinary trickle after a slot has moved, and the second is the size of one. */
export const [FEWEST_REDIRECTS, REDIRECT_BYTES] = [50, 30];
/** A request without a value is seldom longer. */
export const SHORT_REQUEST_BYTES = 64;
/** An idle connection takes no more than this, and about a quarter more than INFO counts for it. */
export const [IDLE_CLIENT_BYTES, UNCOUNTED_CLIENT_PART] = [48 * 1024, 0.25];
/** What the table for client-side caching takes for a key, and for each further client of it. INFO gives only the counts. */
export const [TRACKED_KEY_BYTES, TRACKED_ITEM_BYTES] = [110, 20];
/** Keys, calls or bytes within this part of the peers' are the same data or work. */
export const SAME_WORK = 0.15;
/** Commands that take less time a second are timed too coarsely to show a slower node. */
export const LEAST_TIME_TO_COMPARE = 0.01;
/** A message's frame can make it this many times the size of its PUBLISH, and none is smaller than the second. */
export const [MESSAGE_GROWTH, SMALLEST_MESSAGE_BYTES] = [2, 40];

// Usage and clients

/** The node's extra commands are those of a cause only if it has this much of the excess, and of all that is named. */
export const USAGE_SHARE = { ofExcess: 0.3, ofNamed: 0.7 };
/** Fewer calls a second may be an exporter's own questions. The second is the most that the request of a read takes. */
export const [FEWEST_CALLS_OF_USAGE, READ_REQUEST_BYTES] = [5, 300];
/** The part of the calls that are tries. A redlock follows each failed try with a GET, and so does a cache that asks EXISTS first. */
export const TRIES_OF_SPIN = { scripted: 0.3, plain: 0.7 };
/** A key is seldom written with fewer writes for each read than this. */
export const SELDOM_WRITTEN = 0.05;
/** A value under this size that lives less than this long may be a lock, even if it is only read. */
export const [LOCK_BYTES, LOCK_MS] = [256, 60_000];
/** No application runs this many consumers of one stream. */
export const LEAKED_CONSUMERS = 1000;
/** With this part of a stream pending or unread, its consumers lag. */
export const LAGGING = 0.1;
/** A client is named for this part of a cause, and only if it does this many times as much here as on a peer. */
export const [SHARE_TO_NAME_CLIENT, CLIENT_LEANS] = [0.2, 1.25];
/** A call that moves a whole value has this part of its MEMORY USAGE, which the allocator rounds up. */
export const SIZE_OF_CALL = { least: 0.7, most: 1.1 };
/** Fewer connections, or entries of the slow log, could be anyone's by chance. */
export const FEWEST_TO_NAME_CLIENT = 3;

// Idle times

/** How often a look after the tick comes before any other client's command, however busy the node is. */
export const LOOK_COMES_FIRST = 0.15;
/** A wait that is this long, and this many times the key's usual one, is a pause of its client. */
export const [PAUSE_SECONDS, PAUSE_TIMES] = [0.02, 12];
/** In fewer ticks, a slow key may be quick each time by chance. */
export const FEWEST_CLOSE_WAITS = 5;
/** Shorter waits all look alike, since looks come a millisecond apart. */
export const SHORTEST_STEP_SECONDS = 0.002;
/** A key carries a command once so large a part of the ticks agree, with this many counted against it from the start. */
export const [CARRIES, TICKS_OF_DOUBT] = [0.75, 2];
/** The part of the unexplained load that a key must have room for, to be given it. */
export const ROOM_FOR_REMAINDER = 0.6;
/** Load that is spread over many keys is measured on a sample, and can be this much more than it seems. */
export const SPREAD_ERROR = 0.5;
/** While the scan may yet find another, a key is given the rest only if it was measured to have this part of it. */
export const SURE_PART = 0.2;
/** A node's bytes and calls are read at slightly different moments, and like peers differ by chance. */
export const [RATES_DIFFER, PEERS_DIFFER] = [0.02, 0.05];
/** A guess at a name's length that may be further off would rule out too few names to pay. */
export const LOOSEST_NAME_LENGTH = 3;
/** With this many calls a second, dozens of keys are in use again before one connection can look twice. */
export const OUTRUNNING_CALLS = 100_000;
/** A key with a tenth of the calls stays unused for so many less than once in ten thousand times. */
export const PASSED_OVER_CALLS = 100;
/** A share that is this many times less likely than the best is ruled out. Too high a least share would name an innocent key. */
export const RULED_OUT = { below: 30, above: 10 };
/** A key that was used first in this many more ticks than another is the busier one. */
export const CLEAR_LEAD = 2;
/** A key that leads all others must surely have this part of the calls. Being sure of a tenth would take ten minutes. */
export const SURE_SHARE_OF_LEADER = 0.05;
/** A key that will win is sure of half that share well within so many ticks. */
export const TICKS_OF_HOPE = 100;
/** A key serves as a clock for the others once its share is known to within this factor. */
export const WITNESS_ERROR = 8;

// Exporters' own commands

/** Every probe of every exporter lies between two INFO calls, and takes less than this. */
export const PROBE_SECONDS = 0.005;
/** But for the first few, no call of a scan sizes fewer keys. */
export const FEWEST_KEYS_A_BATCH = 20;
/** A scan's script takes less than this for each key. */
export const SECONDS_PER_KEY_SCANNED = 2e-6;
/** Fewer INFO calls a second than this are monitoring, not a flood. Two exporters that time keys add the second. */
export const [MONITORING_INFO_CALLS, TIMING_INFO_CALLS] = [100, 1000];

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
