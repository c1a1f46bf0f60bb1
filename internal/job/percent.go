package job

// Percent words a part of a whole that is not zero. It never reads 0% or 100% unless it is exactly that.
func Percent(part, whole Amount) string {
	hundred := Whole(100)
	switch share := part.Mul(hundred).Div(whole).Round(0); {
	case share.IsZero() && !part.IsZero():
		return "under 1%"
	case share.Equal(hundred) && part.Cmp(whole) < 0:
		return "over 99%"
	case share.Equal(hundred) && part.Cmp(whole) > 0:
		return "over 100%"
	default:
		return share.Display() + "%"
	}
}
