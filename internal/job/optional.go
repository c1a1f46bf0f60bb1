package job

// Optional is a value that a user may leave out, where leaving it out differs from writing zero.
type Optional[T comparable] struct {
	Value T
	Set   bool
}

// Some returns a value that was given.
func Some[T comparable](value T) Optional[T] { return Optional[T]{Value: value, Set: true} }

// Or returns the value, or fallback when none was given.
func (o Optional[T]) Or(fallback T) T {
	if o.Set {
		return o.Value
	}
	return fallback
}

// Pointer returns the address of a copy of the value, or nil when none was given, as JSON and SQL take it.
func (o Optional[T]) Pointer() *T {
	if !o.Set {
		return nil
	}
	return new(o.Value)
}
