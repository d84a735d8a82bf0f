//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/porthole-mcp/porthole/test/soak/stack"
)

// approveAt starts an approved write on replica, and returns its marker once the API receives it.
func (s *simulation) approveAt(ctx context.Context, replica *stack.Replica) (marker string, err error) {
	requester := s.users[userCount-1]
	approval, marker, err := requester.holdWrite(ctx)
	if err != nil {
		return "", err
	}
	if err := s.users[0].decideApproval(ctx, replica.URL(), requester, approval, "approve"); err != nil {
		return "", err
	}
	return marker, stack.WaitUntil(ctx, "an approved write reaches the API", func() bool {
		return s.api.getWriteCount(marker) > 0
	})
}

// stallImport starts an import on replica, and blocks its commit with a conflicting row. resume releases the row and
// repeats finish_import.
func (s *simulation) stallImport(ctx context.Context, replica *stack.Replica, t draftTable) (resume func() error,
	err error) {
	importer := s.users[userCount-1]
	blockingTx, err := s.stack.Postgres.Admin.Begin(ctx)
	if err != nil {
		return nil, err
	}
	answered := make(chan error, 1)
	_, err = blockingTx.Exec(ctx,
		`INSERT INTO chart.tables (name, import, file, rows, bytes) VALUES ($1, '', '', 0, 0)`, t.name)
	if err == nil {
		go func() {
			_, err := importer.callAt(ctx, replica.URL(), "finish_import", t.pressArgs)
			answered <- err
		}()
		err = stack.WaitUntil(ctx, "an import is blocked", func() (blocked bool) {
			err := blockingTx.QueryRow(ctx, `
				SELECT EXISTS (SELECT FROM pg_locks
					WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`).Scan(&blocked)
			return err == nil && blocked
		})
	}
	if err != nil {
		return nil, errors.Join(err, blockingTx.Rollback(ctx))
	}
	return func() error {
		first := <-answered
		if err := blockingTx.Rollback(ctx); err != nil {
			return err
		}
		if first == nil {
			return errors.New("the import was done before its replica was killed")
		}
		return importer.finishImport(ctx, t)
	}, nil
}

// killReplica kills a replica that has approved writes and an import in flight.
func (s *simulation) killReplica(ctx context.Context) error {
	target := s.stack.Replicas[1]
	table, err := s.users[userCount-1].uploadFile(ctx)
	if err != nil {
		return err
	}
	releaseRequests := s.api.startHanging()
	defer releaseRequests()
	for range 3 { // the other replica's worker may claim one first
		marker, err := s.approveAt(ctx, target)
		if err != nil {
			return err
		}
		s.orphans = append(s.orphans, marker)
	}
	resume, err := s.stallImport(ctx, target, table)
	if err != nil {
		return err
	}
	target.Kill()
	releaseRequests()
	if err := resume(); err != nil {
		return fmt.Errorf("the import that was in flight: %w", err)
	}
	sleep(ctx, s.timings.outage)
	return target.Start(ctx)
}

// disruptAPI makes the API hang, and then drop every connection.
func (s *simulation) disruptAPI(ctx context.Context) error {
	releaseRequests := s.api.startHanging()
	_, err := s.approveAt(ctx, s.stack.Replicas[0])
	sleep(ctx, s.timings.startHanging)
	releaseRequests()
	if err != nil {
		return err
	}
	s.api.setDropping(true)
	defer s.api.setDropping(false)
	_, err = s.approveAt(ctx, s.stack.Replicas[0])
	sleep(ctx, s.timings.outage)
	return err
}

// restartPostgres stops Postgres while an approved write is in flight, so that its response cannot be stored. It
// records the time from Postgres's restart to the service's recovery.
func (s *simulation) restartPostgres(ctx context.Context, signal syscall.Signal, outage time.Duration) error {
	releaseRequests := s.api.startHanging()
	defer releaseRequests()
	if _, err := s.approveAt(ctx, s.stack.Replicas[0]); err != nil {
		return err
	}
	if err := s.stack.Postgres.Stop(ctx, signal); err != nil {
		return err
	}
	releaseRequests()
	sleep(ctx, outage)
	if err := s.stack.Postgres.Start(ctx); err != nil {
		return err
	}
	ready := time.Now()
	var probes errgroup.Group
	for _, replica := range s.stack.Replicas {
		probes.Go(func() error { // a chart needs sign-in, the reader's login and a write
			return stack.WaitUntil(ctx, replica.Name+" makes a chart", func() bool {
				_, err := s.users[userCount-1].callOnce(ctx, replica.URL(), "visualize_data",
					args{"sql": "SELECT 1 AS n"})
				return err == nil
			})
		})
	}
	if err := probes.Wait(); err != nil {
		return err
	}
	served := time.Since(ready)
	err := s.waitForAllTasks(ctx)
	s.recoveries = append(s.recoveries, max(served, s.recorder.getLastOutage().Sub(ready)))
	return err
}

// rollingRestart replaces each replica in turn, while it has an approved write in flight.
func (s *simulation) rollingRestart(ctx context.Context) error {
	for _, replica := range s.stack.Replicas {
		releaseRequests := s.api.startHanging()
		marker, err := s.approveAt(ctx, replica)
		time.AfterFunc(s.timings.outage, releaseRequests)
		if err != nil {
			return err
		}
		s.drained = append(s.drained, marker)
		if err := replica.Stop(); err != nil {
			return err
		}
		releaseRequests()
		if err := replica.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}
