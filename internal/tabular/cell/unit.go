package cell

import (
	"regexp"

	"github.com/porthole-mcp/porthole/internal/tabular/currency"
)

const percent = "%"

// isUnit reports whether s is a percent sign or a currency. Other units are not stripped, as 5m may be
// metres, minutes or millions.
func isUnit(s string) bool { return s == percent || currency.Is(s) }

// IsUnitLabel reports whether s belongs in a row of units: EUR, kg, m/s or any text in brackets.
func IsUnitLabel(s string) bool { return isUnit(s) || unitPattern.MatchString(s) }

var unitPattern = regexp.MustCompile(`^(\(.*\)|\[.*\]|°[CF]?|([kMGcmµn]?(m[²³23]?|g|s|l|Wh?|V|Hz|Pa)|` +
	`hPa|[kMG]B|h|min|ft|lbs?|mph|ppm|pcs|units?|count|years|days|hours)(/\S+)?)$`)
