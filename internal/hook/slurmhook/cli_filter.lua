-- cli_filter.lua, from `portal hook slurm`. It shows each job's price at sbatch, salloc and srun, and refuses a job
-- when the portal says so. It holds no secret, and lets the job through if it has no answer within {{.Seconds}} seconds.
--
-- To install it:
--   1. On each login node, install curl, and start the service that `portal hook serve --help` describes.
--   2. Save this file as cli_filter.lua beside slurm.conf, readable by all, on EVERY machine that has that slurm.conf.
--      Compute nodes need it too: where it is missing, Slurm refuses every job and every step.
--   3. Only then add this line to slurm.conf, and run `scontrol reconfigure`:
--        CliFilterPlugins=lua
--   4. Try it with `sbatch --test-only --wrap true`. If no price appears, add -v to see why.
-- To turn it off, remove that line from slurm.conf before you remove this file.

local SOCKET = {{lua .Socket}}
local ADDRESS = {{lua .Address}}

-- Only these options' values leave the command. Of any other, such as --wrap, --export or --comment, only the name does.
local SENT = {
{{- range .Sent}}
	[{{lua .}}] = true,
{{- end}}
}

-- The parts of a heterogeneous job share this time.
local seconds_left = {{.Seconds}}

local function for_shell(text)
	return "'" .. text:gsub("'", "'\\''") .. "'"
end

local function for_form(text)
	return (text:gsub("[^A-Za-z0-9]", function(character)
		return string.format("%%%02X", character:byte())
	end))
end

-- Only the JSON tells which options are set: reading one that is not gives a placeholder.
local function set_options(options)
	local set = {}
	for name in slurm.json_cli_options(options):gmatch('"([A-Za-z0-9:._-]+)":') do
		set[name] = SENT[name] and options[name] or {{lua .NoValue}}
	end
	return set
end

-- ask returns the service's verdict and its line for the user, or nothing.
local function ask(set)
	local fields = {}
	for name, value in pairs(set) do
		fields[#fields + 1] = for_form(name) .. "=" .. for_form(value)
	end
	-- With env -i and -q, the user's libraries, proxies and settings cannot upset curl.
	local curl = assert(io.popen(table.concat({
		"exec 2>&1 </dev/null /usr/bin/env -i curl -q --silent --show-error --fail",
		"--max-time", string.format("%.3f", seconds_left),
		"--write-out", "'%{time_total}'",
		"--unix-socket", for_shell(SOCKET),
		"--data", for_shell(table.concat(fields, "&")),
		for_shell(ADDRESS),
	}, " ")))
	local printed = curl:read(8192) or ""
	curl:close()
	local verdict, line, seconds = printed:match("^(%l+) ([^%c]*)\n(%d+%.%d+)$")
	if not verdict then
		seconds_left = 0
		slurm.log_verbose("%s", "no price from " .. SOCKET .. ": " .. printed:sub(1, 200):gsub("%c", " "))
		return
	end
	seconds_left = seconds_left - tonumber(seconds)
	return verdict, line
end

local function refuses(options, part)
	local set = set_options(options)
	-- A step was paid for with its job. srun takes jobid from SLURM_JOB_ID too, and fails unless that job is running.
	-- With --uid, root submits for someone whom the service would not know.
	if options.type == "scrontab" or set["jobid"] or set["no-allocate"] or set["uid"] or seconds_left < 0.01 then
		return false
	end
	local verdict, line = ask(set)
	local refused = verdict == "refuse"
	if refused or verdict == "accept" and line ~= "" and not set["quiet"] then
		local label = part > 0 and string.format("component %d: ", part) or ""
		io.stderr:write(options.type .. ": " .. (refused and "error: " or "") .. label .. line .. "\n")
	end
	return refused
end

function slurm_cli_pre_submit(options, part)
	local ran, result = pcall(refuses, options, part)
	if not ran then
		slurm.log_verbose("%s", "no price: " .. tostring(result))
	elseif result then
		return slurm.ERROR
	end
	return slurm.SUCCESS
end

function slurm_cli_setup_defaults()
	return slurm.SUCCESS
end

function slurm_cli_post_submit()
	return slurm.SUCCESS
end
