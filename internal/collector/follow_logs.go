package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// logCursor says that the logs before the day From are in the ledger, and how much of the next few.
type logCursor struct {
	From string
	Read map[string]place `json:",omitempty"`
}

// openLogs is how many of the newest logs are watched. Over NFS, a day's last lines can show after the next day's first.
const openLogs = 2

const dayLayout = "20060102"

// followLogs reads on from the cursor through a directory of daily logs.
func followLogs(ctx context.Context, t *round, dir string) error {
	cursor, err := resume[logCursor](t)
	if err != nil {
		return err
	}
	logs, err := logsIn(dir)
	if err != nil {
		return err
	}
	days := slices.Sorted(maps.Keys(logs))
	switch since := t.since.Format(dayLayout); {
	case !t.since.IsZero():
		cursor = logCursor{From: min(since, cmp.Or(cursor.From, since))}
	case cursor.From == "":
		cursor.From = days[len(days)-1]
	case cursor.From < days[0]:
		t.log.WarnContext(ctx, "logs are gone that may not have been read to their end; import them with portal usage import", "from", cursor.From, "before", days[0])
		cursor.From = days[0]
	}
	if err := commit(ctx, t, cursor); err != nil {
		return err
	}
	for i, day := range days {
		if day < cursor.From {
			continue
		}
		closed := i < len(days)-openLogs
		err := readLog(ctx, t, logs[day], cursor.Read[day], closed, func(reached place) error {
			cursor.advance(day, reached)
			return commit(ctx, t, cursor)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", logs[day], err)
		}
		if closed {
			cursor.From = days[i+1]
		}
	}
	cursor.forget()
	return commit(ctx, t, cursor)
}

func (c *logCursor) advance(day string, reached place) {
	c.forget()
	if c.Read == nil {
		c.Read = map[string]place{}
	}
	c.Read[day] = reached
}

func (c *logCursor) forget() {
	maps.DeleteFunc(c.Read, func(day string, _ place) bool { return day < c.From })
}

// logsIn returns the path of each day's log.
func logsIn(dir string) (map[string]string, error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w; run the collector where it can read PBS's logs and name them with --accounting, or give --no-accounting", err)
	} else if err != nil {
		return nil, err
	}
	logName := regexp.MustCompile(`^(\d{8})(\.gz|\.bz2|\.xz|\.zst)?$`)
	logs := map[string]string{}
	for _, file := range files {
		// A log sorts before its compressed copy, which may be half written.
		if name := logName.FindStringSubmatch(file.Name()); name != nil && logs[name[1]] == "" {
			logs[name[1]] = filepath.Join(dir, file.Name())
		}
	}
	if len(logs) == 0 {
		return nil, fmt.Errorf("%s has no log named for its day, such as %s", dir, dayLayout)
	}
	return logs, nil
}
