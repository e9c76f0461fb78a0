// A bot that plays at random and trades a little. It knows no rule: the prompt says what is legal.
//
//	bot HOST:PORT [MATCH [INVITATION]]
//
// With no match, it makes one against two house bots. It reads DIKTAT_API_KEY, DIKTAT_TLS_CA (a PEM
// file, which turns on TLS) and DIKTAT_SEAT_TOKEN (the same token gets the same seat again).
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"diktat.example/diktat"
	pb "diktat.example/diktat/gen/diktat/v1"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: bot HOST:PORT [MATCH [INVITATION]]")
	}
	args := append(os.Args[1:], "", "")
	if err := run(context.Background(), args[0], args[1], args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, address, matchID, invitation string) error {
	options := diktat.Options{
		APIKey:  os.Getenv("DIKTAT_API_KEY"),
		OnRetry: func(err *diktat.Error) { log.Println("retrying:", err.Message) },
	}
	if file := os.Getenv("DIKTAT_TLS_CA"); file != "" {
		pem, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		if !options.TLS.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("%s holds no certificate", file)
		}
	}
	client, err := diktat.NewClient(address, options)
	if err != nil {
		return err
	}
	defer client.Close()

	if matchID == "" {
		created, err := client.Lobby.CreateMatch(ctx, &pb.CreateMatchRequest{
			Settings:  &pb.MatchSettings{TableSize: 3, StartWhenFull: true},
			HouseBots: []*pb.HouseBot{{}, {}},
		})
		if err != nil {
			return err
		}
		matchID = created.GetMatch().GetId()
	}
	joined, err := client.Lobby.JoinMatch(ctx, &pb.JoinMatchRequest{
		MatchId:    matchID,
		Invitation: invitation,
		SeatToken:  os.Getenv("DIKTAT_SEAT_TOKEN"),
		Name:       "Go bot",
	})
	if err != nil {
		return err
	}
	ticket := joined.GetTicket()
	fmt.Printf("playing %s in match %s\n", ticket.GetSeat(), matchID)

	tradePolicy := new(trader)
	match, err := client.WithToken(ticket.GetSeatToken()).RunBot(ctx, matchID, diktat.Bot{
		Choose:         choose,
		Trade:          tradePolicy.trade,
		OnTradeRefused: func(err *diktat.Error) { log.Println("no deal:", err.Message) },
		OnRestart: func() {
			log.Println("the match has gone back")
			*tradePolicy = trader{}
		},
	})
	if err != nil {
		return err
	}
	fmt.Println("winners:", strings.Join(match.GetWinners(), " "))
	return nil
}

// choose draws from the listed actions and from one of each kind that the choices describe.
func choose(choices *pb.Choices, _ *pb.View) *pb.Action {
	actions := append([]*pb.Action{choices.GetDefaultAction()}, choices.GetListed()...)
	if send := choices.GetSend(); send != nil {
		hand := slices.Concat(
			slices.Repeat([]pb.Agent{pb.Agent_AGENT_EMISSARY}, int(send.GetHand().GetEmissary())),
			slices.Repeat([]pb.Agent{pb.Agent_AGENT_GUARD}, int(send.GetHand().GetGuard())),
			slices.Repeat([]pb.Agent{pb.Agent_AGENT_CITIZEN}, int(send.GetHand().GetCitizen())),
		)
		team := &pb.Send{Sector: pick(send.GetSectors()), Team: hand[:1+rand.N(len(hand))]}
		actions = append(actions, &pb.Action{Kind: &pb.Action_Send{Send: team}})
	}
	if targets := choices.GetSpy().GetTargets(); len(targets) > 0 {
		target := pick(targets)
		look := &pb.Spy{Sector: target.GetSector(), Stack: target.GetStack(), Position: 1 + rand.N(target.GetHeight())}
		actions = append(actions, &pb.Action{Kind: &pb.Action_Spy{Spy: look}})
	}
	if targets := choices.GetAssassinate().GetTargets(); len(targets) > 0 {
		target := pick(targets)
		strike := &pb.Assassinate{Sector: target.GetSector(), Stack: target.GetStack(), Position: 1 + rand.N(target.GetHeight())}
		actions = append(actions, &pb.Action{Kind: &pb.Action_Assassinate{Assassinate: strike}})
	}
	if bid := choices.GetBid(); bid != nil {
		actions = append(actions, &pb.Action{Kind: &pb.Action_Bid{Bid: &pb.Bid{Pp: rand.N(bid.GetMaxPp() + 1)}}})
	}
	return pick(actions)
}

func pick[T any](items []T) T { return items[rand.N(len(items))] }

var (
	onePP      = &pb.Goods{Pieces: &pb.Pieces{Pp: 1}}
	oneCitizen = &pb.Goods{Pieces: &pb.Pieces{Citizen: 1}}
)

// A trader sells a Citizen for 1 PP, and once a cycle tries to buy one from the next player.
type trader struct{ offeredInCycle uint32 }

func (t *trader) trade(view *pb.View) *pb.Action {
	players := view.GetPlayers()
	me := slices.IndexFunc(players, func(p *pb.PlayerView) bool { return p.GetSeat() == view.GetViewer() })
	screen := players[me].GetScreen()
	for _, offer := range view.GetOffers() {
		if offer.GetReceiver() != view.GetViewer() {
			continue
		}
		if screen.GetCitizen() > 0 && proto.Equal(offer.GetGive(), onePP) && proto.Equal(offer.GetGet(), oneCitizen) {
			accept := &pb.Accept{Seat: offer.GetMaker(), OfferId: offer.GetOfferId()}
			return &pb.Action{Kind: &pb.Action_Accept{Accept: accept}}
		}
		return &pb.Action{Kind: &pb.Action_Decline{Decline: &pb.Decline{Seat: offer.GetMaker()}}}
	}
	// An offer lapses when its maker answers a prompt, so make it while that player is thinking.
	next := players[(me+1)%len(players)].GetSeat()
	if t.offeredInCycle == view.GetCycle() || screen.GetPp() == 0 || !slices.Contains(view.GetWaiting(), next) {
		return nil
	}
	t.offeredInCycle = view.GetCycle()
	return &pb.Action{Kind: &pb.Action_Offer{Offer: &pb.Offer{Seat: next, Give: onePP, Get: oneCitizen}}}
}
