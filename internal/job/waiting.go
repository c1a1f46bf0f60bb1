package job

// Waiting is a waiting job that a command is to change.
type Waiting struct {
	// ID is written as a Live's is, or is the number of an array if WholeArray is set.
	ID         string
	WholeArray bool
	// Queue is the one that it waits in, which its Request need not name.
	Server, Queue string
	Request       Request
}
