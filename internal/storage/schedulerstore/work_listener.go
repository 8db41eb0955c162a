package schedulerstore

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// workListenerDriver makes River's LISTEN connection receive db.WorkChannel too. River pings that connection and
// reopens it, and a second one would double the cost of each notification.
type workListenerDriver struct {
	riverdriver.Driver[pgx.Tx]
	database *db.DB
}

func (d workListenerDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return workListener{Listener: d.Driver.GetListener(params), database: d.database}
}

type workListener struct {
	riverdriver.Listener
	database *db.DB
}

func (l workListener) Connect(ctx context.Context) error {
	if err := l.Listener.Connect(ctx); err != nil {
		return err
	}

	if err := l.Listen(ctx, db.WorkChannel); err != nil {
		return errors.Join(err, l.Close(ctx))
	}

	l.database.SetListening(true)

	return nil
}

func (l workListener) Close(ctx context.Context) error {
	l.database.SetListening(false)
	return l.Listener.Close(ctx)
}

// WaitForNotification returns only River's own notifications.
func (l workListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	for {
		notification, err := l.Listener.WaitForNotification(ctx)
		if err != nil || notification.Topic != db.WorkChannel {
			return notification, err
		}

		l.database.ReceiveWorkSignal()
	}
}
