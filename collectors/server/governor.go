package server

import "context"

// inSpareTime runs one batch of bulk work when the server has time for it.
func (n *Node) inSpareTime(_ context.Context, batch func() error) error { return batch() }
