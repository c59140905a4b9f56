-- wrk script. Arguments: request template (or @FILE), key prefix, known keys (0 for a new key each time), expected status,
-- and the milliseconds that a client waits after another status (0 for none).
-- The {key} in the template becomes a 36-character key. The last line printed is a JSON summary.

local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

local template, before_key, after_key, prefix, known, expected
local sent = 0
unexpected, last_unexpected = 0, 0

function init(args)
  template, prefix, known, expected = args[1], args[2], tonumber(args[3]), tonumber(args[4])
  if template:sub(1, 1) == "@" then
    template = assert(io.open(template:sub(2), "rb")):read("*a")
  end
  before_key, after_key = template:match("^(.-){key}(.*)$")
  local pause, paused = tonumber(args[5] or 0), 0
  if pause > 0 then
    -- wrk does not say whose turn it is, so some client waits for each refusal.
    delay = function()
      if paused == unexpected then return 0 end
      paused = paused + 1
      return pause
    end
  end
end

function request()
  sent = sent + 1
  -- wrk asks for request 1 only to validate it, so the known keys start at 2.
  local number = known > 0 and 2 + sent % known or sent
  return before_key and before_key .. string.format("%s%012d", prefix, number) .. after_key or template
end

function response(status)
  if status ~= expected then
    unexpected, last_unexpected = unexpected + 1, status
  end
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"requests":%d,"seconds":%f,"p99_ms":%f,"unexpected":%d,"last_unexpected":%d,"socket_errors":%d}\n',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e3, threads[1]:get("unexpected"),
    threads[1]:get("last_unexpected"), errors.connect + errors.read + errors.write + errors.timeout))
end
