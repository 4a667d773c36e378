package doctor

import (
	"context"
	"errors"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

var errDenied = errors.New("denied by the server")

// prober sends the doctor's own commands, and never one that was denied before.
type prober struct {
	topology *server.Topology
	// denied holds the names of commands.
	denied sync.Map
}

func (p *prober) isDenied(command string) bool {
	_, denied := p.denied.Load(command)
	return denied
}

// ask fails only if the connection does. A denied command gets [errDenied] as its reply.
func (p *prober) ask(ctx context.Context, site server.Site, cmd redis.Cmder) error {
	if !p.isDenied(cmd.Name()) {
		if err := site.Exec(ctx, cmd); err != nil || !server.IsDenied(cmd.Err()) {
			return err
		}
		p.denied.Store(cmd.Name(), true)
	}
	cmd.SetErr(errDenied)
	return nil
}
