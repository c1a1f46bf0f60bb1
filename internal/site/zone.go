package site

import (
	"fmt"
	"time"
	_ "time/tzdata" // Login nodes and containers may lack a zone database.

	"gpuportal/internal/job"
)

// Zone is a site's time zone. The zero value is UTC.
type Zone struct{ location *time.Location }

// Location returns the zone for use with package time.
func (z Zone) Location() *time.Location {
	if z.location == nil {
		return time.UTC
	}
	return z.location
}

// String returns the zone's IANA name.
func (z Zone) String() string { return z.Location().String() }

// Equal compares zones by name.
func (z Zone) Equal(other Zone) bool { return z.String() == other.String() }

// MarshalText writes the zone's IANA name.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText reads an IANA name. "Local" is refused, since it differs from machine to machine.
func (z *Zone) UnmarshalText(text []byte) error {
	location, err := time.LoadLocation(string(text))
	if err != nil || len(text) == 0 || location == time.Local {
		return fmt.Errorf("%s is not a time zone such as Europe/London or UTC", job.Quote(string(text)))
	}
	z.location = location
	return nil
}

// StartOf returns the first moment of a date, which is given as its midnight in UTC.
func (z Zone) StartOf(date time.Time) time.Time { return whenClocksReach(date, z.Location()) }
