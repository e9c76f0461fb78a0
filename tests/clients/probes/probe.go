// Uses the parts of the client that the example bot does not. See projects.py.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"diktat.example/diktat"
	pb "diktat.example/diktat/gen/diktat/v1"
)

func main() {
	err := run(os.Args[1], os.Args[2], os.Args[3], os.Args[4])
	if failure, ok := errors.AsType[*diktat.Error](err); ok {
		words := []any{int(failure.Code), strings.TrimPrefix(failure.Reason.String(), "ERROR_REASON_"), failure.Retryable}
		for name, value := range failure.Facts {
			words = append(words, name+"="+value)
		}
		fmt.Println(words...)
	} else if errors.Is(err, context.Canceled) || errors.Is(err, diktat.ErrClosed) {
		fmt.Println("cancelled")
	} else if err != nil {
		panic(err)
	} else {
		fmt.Println("done")
	}
}

func run(mode, address, matchID, argument string) error {
	var options diktat.Options
	if mode == "impatient" || mode == "ladder" {
		options.Patience = 500 * time.Millisecond
	}
	if mode == "hasty" {
		options.AttemptTimeout = time.Second
	}
	client, err := diktat.NewClient(address, options)
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	switch mode {
	case "join", "impatient", "hasty":
		_, err = client.Lobby.JoinMatch(ctx, &pb.JoinMatchRequest{MatchId: matchID, Faction: argument})
		return err
	case "cheat":
		_, err = client.WithToken(argument).RunBot(ctx, matchID, diktat.Bot{
			Choose: func(*pb.Choices, *pb.View) *pb.Action { return &pb.Action{Kind: &pb.Action_Stop{Stop: &pb.Stop{}}} },
		})
		return err
	case "fail", "nothing":
		_, err = client.WithToken(argument).RunBot(ctx, matchID, diktat.Bot{
			Choose: func(*pb.Choices, *pb.View) *pb.Action {
				if mode == "fail" {
					panic("caught on purpose")
				}
				return nil
			},
		})
		return err
	case "haggle":
		get := &pb.Goods{Pieces: &pb.Pieces{Pp: 1}}
		_, err = client.WithToken(argument).RunBot(ctx, matchID, diktat.Bot{
			Choose: func(_ *pb.Choices, view *pb.View) *pb.Action {
				other := view.Players[0].Seat
				if other == view.GetViewer() {
					other = view.Players[1].Seat
				}
				return &pb.Action{Kind: &pb.Action_Offer{Offer: &pb.Offer{Seat: other, Get: get}}}
			},
			Accepts: func(_ *pb.View, offer *pb.OpenOffer) (bool, *pb.Offer) {
				return offer.GetGive().GetPieces().GetPp() > 0, &pb.Offer{Seat: offer.Maker, Get: get}
			},
			Hear: func(view *pb.View, event *pb.Event) *diktat.Talk {
				if event.GetCycleBegan() != nil {
					return &diktat.Talk{Text: "hello"}
				}
				if said := event.GetTalked(); said != nil && said.Seat != view.GetViewer() {
					return &diktat.Talk{Text: said.Text + said.Text, To: said.Seat}
				}
				return nil
			},
		})
		return err
	case "ladder":
		atOnce, _ := strconv.Atoi(os.Getenv("AT_ONCE"))
		var bots atomic.Int32
		return client.WithPlayerKey(argument).PlayLadder(ctx, &pb.EnterLadderRequest{LadderId: matchID, AtOnce: uint32(atOnce)}, diktat.Entrant{
			NewBot: func(*pb.Ticket) diktat.Bot {
				fmt.Println("new bot")
				if bots.Add(1) == 2 {
					panic("failed on purpose")
				}
				return diktat.Bot{Choose: func(choices *pb.Choices, _ *pb.View) *pb.Action { return choices.GetDefaultAction() }}
			},
			OnResult: func(result *pb.MatchResult, _ *pb.SeatResult) { fmt.Println("result", result.MatchId) },
		})
	case "queue":
		go func() {
			_, _ = fmt.Scanln()
			if argument == "close" {
				_ = client.Close()
			} else if argument == "stop" {
				stop()
			}
		}()
		limit, _ := time.ParseDuration(matchID + "s")
		queue := &pb.JoinQueueRequest{TableSize: 2, TimeLimit: durationpb.New(limit), MaxWait: durationpb.New(10 * time.Minute)}
		_, _, err = client.PlayQueue(ctx, queue, diktat.Bot{
			Choose: func(choices *pb.Choices, _ *pb.View) *pb.Action { return choices.GetDefaultAction() },
		})
		return err
	}
	after, _ := strconv.Atoi(argument)
	for item, err := range client.Watch(&pb.WatchRequest{MatchId: matchID, AfterCursor: uint32(after)}).Items(ctx) {
		if err != nil {
			return err
		}
		if item.GetOpened() != nil {
			fmt.Println("opened")
		}
		if item.GetUpdate() != nil {
			fmt.Println(item.GetUpdate().GetCursor())
		}
		if mode == "cancel" {
			time.AfterFunc(100*time.Millisecond, stop)
		}
	}
	return nil
}
