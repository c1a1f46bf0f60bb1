package charge

// Plain returns the price without its factor and its minimum time, as Slurm's billing is.
func (p Price) Plain() Price {
	p.Factor, p.MinTime = one, 0
	return p
}
