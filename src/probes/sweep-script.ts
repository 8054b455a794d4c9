import { createHash } from 'node:crypto';

/**
 * One SCAN and the size of each of its keys, inside the server, which saves the traffic. Returns the cursor, the keys
 * seen, the keys that could not be sized, the new carry, and then name, size and mark of each key worth sending.
 *
 * A key is marked when the running sum of sizes passes a multiple of `step`: always if it is that large, else with a
 * chance in proportion to its size. A key above `floor` is sent even unmarked.
 *
 * It has no `#!lua` header, because Redis 6.2 cannot compile one, and it would bar keys of several slots.
 */
export const SWEEP_SCRIPT = `
local step, floor, carry = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local scan = redis.call('SCAN', unpack(ARGV, 4))
local keys, call, type = scan[2], redis.pcall, type
local out, n = {scan[1], #keys, 0, 0}, 4
for i = 1, #keys do
  local size = call('MEMORY', 'USAGE', keys[i])
  if type(size) == 'number' then
    local marked = 1
    if size < step then
      carry = carry + size
      if carry >= step then carry = carry - step else marked = 0 end
    end
    if marked == 1 or size > floor then
      out[n + 1], out[n + 2], out[n + 3], n = keys[i], size, marked, n + 3
    end
  elseif size then
    out[3] = out[3] + 1
  end
end
out[4] = carry
return out`;

export const SWEEP_SCRIPT_SHA = createHash('sha1').update(SWEEP_SCRIPT).digest('hex');
