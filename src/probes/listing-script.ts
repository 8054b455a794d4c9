import { createHash } from 'node:crypto';
import { IN_USE } from './key-use.js';
import { EXACT_ELEMENTS } from './sizes.js';
import { LARGE_KEY_BYTES } from './slow-keys.js';

/** Few enough that a slot full of long names cannot hold the server. A scan for a rare type returns few of its keys. */
export const KEYS_A_SCAN = { all: 24, ofType: 240 };
/** Of each end of a name that is too long to send. */
const LONG_NAME_KEPT = 100;
/** A smaller key has too few elements to be missized. */
const UNEVEN_BYTES = 256;

/**
 * Lists keys and sizes them inside the server, which saves the traffic and lets it look at each name before sending it.
 * It lists a few at a time, by SCAN or without a cursor by RANDOMKEY, and stops early at a large key, many bytes of
 * names, or 200 keys that SCAN did not return: it may have deleted them as expired, and what that takes varies widely.
 *
 * With `use`, it passes over the keys that OBJECT does not show to be in use, and does not even ask of those whose name's
 * length is outside the given range, or inside it where `inside` is 0. A key that is sent has been sized by more
 * elements than the quick estimate takes, unless it is large: that may be slow, and is left to a call of its own.
 *
 * Returns the cursor, the keys gone over, the keys looked up, the new carry, the longest name's length, the further commands
 * run and the effort, and then name, size, flags and first estimate of each key worth sending. If a command fails, it
 * returns that error's text alone.
 *
 * Flag 1 is set when the running sum of sizes passes a multiple of `step`: always if the key is that large, else with
 * a chance in proportion to its size. A key above `floor` is sent even without it. A name that does not fit in `room` loses
 * its middle, and twice its length is added to the flags. The last arguments are keys that must not be sized, each with its size.
 *
 * It has no `#!lua` header, because Redis 6.2 cannot compile one, and it would bar keys of several slots.
 */
export const LISTING_SCRIPT = `
local cursor, wanted, use = ARGV[1], ARGV[2], ARGV[8]
local count, room, step, floor, carry = ARGV[3] + 0, ARGV[4] + 0, ARGV[5] + 0, ARGV[6] + 0, ARGV[7] + 0
local shortest, longestWanted, inside = ARGV[9] + 0, ARGV[10] + 0, ARGV[11] == '1'
local known, call, type = {}, redis.pcall, type
for i = 12, #ARGV, 2 do known[ARGV[i]] = ARGV[i + 1] + 0 end
local each = cursor == '' and 1 or math.min(count, wanted == '' and ${KEYS_A_SCAN.all} or ${KEYS_A_SCAN.ofType})
local asked, out, n, work, seen, read, sent, longest, stop = tostring(each), {0, 0, 0, 0, 0, 0, 0}, 7, 0, 0, 0, 0, 0, false
local further, closer, passed = 0, 0, 0
local function sizeClosely(key) return call('MEMORY', 'USAGE', key, 'SAMPLES', '${EXACT_ELEMENTS}') end
repeat
  local reply, keys
  if cursor == '' then reply = call('RANDOMKEY')
  elseif wanted == '' then reply = call('SCAN', cursor, 'COUNT', asked)
  else reply = call('SCAN', cursor, 'COUNT', asked, 'TYPE', wanted) end
  if type(reply) == 'table' and reply.err then return reply.err end
  if cursor == '' then keys = {reply or nil} else cursor, keys = reply[1], reply[2] end
  for i = 1, #keys do
    local key = keys[i]
    local length, size = #key
    if (length >= shortest and length <= longestWanted) ~= inside then passed = passed + 1
    elseif use ~= '' then
      size = call('OBJECT', use, key)
      if type(size) == 'number' then
        if use == 'FREQ' then size = size >= ${IN_USE.FREQ} else size = size <= ${IN_USE.IDLETIME} end
        if size then size, further = known[key] or sizeClosely(key), further + 1 end
      end
    elseif step == 0 then size = known[key] or sizeClosely(key)
    else size = known[key] or call('MEMORY', 'USAGE', key) end
    read = read + length
    if not size then
    elseif type(size) == 'number' then
      local flags = 1
      if size < step then
        carry = carry + size
        if carry >= step then carry = carry - step else flags = 0 end
      end
      if flags == 1 or size > floor then
        local first = size
        if size >= ${LARGE_KEY_BYTES} then
          if not known[key] then known[key], stop = size, true end
        elseif size >= ${UNEVEN_BYTES} and cursor ~= '' then
          closer = closer + 3
          if step > 0 then size, further = tonumber(sizeClosely(key)) or size, further + 1 end
        end
        if #key > longest then longest = #key end
        if #key > 1024 and sent + #key > room then
          local open = key:find('{', 1, true)
          local close = open and key:find('}', open, true)
          local head = close and close - open < 1024 and close > ${LONG_NAME_KEPT} and key:sub(1, math.min(open - 1, ${LONG_NAME_KEPT})) .. key:sub(open, close)
          key, flags = (head or key:sub(1, ${LONG_NAME_KEPT})) .. '...' .. key:sub(-${LONG_NAME_KEPT}), flags + 2 * #key
        end
        out[n + 1], out[n + 2], out[n + 3], out[n + 4], n, sent = key, size, flags, first, n + 4, sent + #key + 32
      end
    else
      return size.err
    end
  end
  seen, work = seen + #keys, work + each
until cursor == '0' or work + closer >= count or stop or 2 * sent > room or read > 262144 or (wanted == '' and work - seen > 200)
out[1], out[2], out[3], out[4], out[5], out[6], out[7] = cursor, work, seen - passed, carry, longest, further, work + closer
return out`;

export const LISTING_SCRIPT_SHA = createHash('sha1').update(LISTING_SCRIPT).digest('hex');
