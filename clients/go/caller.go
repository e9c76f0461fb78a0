package diktat

import (
	"context"
	"errors"
	"regexp"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The request fields that make a call idempotent. Every mutating call has one.
var idempotencyFields = []protoreflect.Name{"request_id", "host_token", "seat_token", "key", "new_key"}

var isValidMetadata = regexp.MustCompile(`^[ -~]{0,256}$`).MatchString

// A caller wraps the connection for the generated stubs. It adds metadata and typed errors to every
// call, and retries to the unary ones.
type caller struct {
	connection *connection
	options    Options
	queued     *queuedSeats
	token      string
}

// A precondition is a call option that runs before each attempt. Its error is that attempt's.
type precondition struct {
	grpc.EmptyCallOption
	check func(ctx context.Context, retry bool) error
}

func checkPreconditions(ctx context.Context, opts []grpc.CallOption, retry bool) error {
	for _, option := range opts {
		if p, ok := option.(precondition); ok {
			if err := p.check(ctx, retry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c caller) Invoke(ctx context.Context, method string, args, reply any, opts ...grpc.CallOption) error {
	request := withIdempotencyKeys(args.(proto.Message))
	if _, err := proto.Marshal(request); err != nil {
		return err // gRPC would report this as it does a broken connection.
	}
	callerCtx := ctx
	ctx, err := c.withMetadata(ctx, request)
	if err != nil {
		return err
	}
	var retryBackoff backoff
	for retry := false; ; retry = true {
		if err := checkPreconditions(callerCtx, opts, retry); err != nil {
			if err := retryBackoff.waitOrFail(ctx, err, c.options); err != nil {
				return err
			}
			continue
		}
		conn, err := c.connection.getConn()
		if err != nil {
			return err
		}
		attempt, cancel := context.WithTimeout(ctx, c.options.AttemptTimeout)
		err = convertError(ctx, conn.Invoke(attempt, method, request, reply, opts...))
		cancel()
		if err == nil {
			return nil
		}
		if status.Code(err) == codes.DeadlineExceeded && !isCallerDeadline(ctx, attempt) {
			c.connection.drop()
		}
		if err := retryBackoff.waitOrFail(ctx, err, c.options); err != nil {
			return err
		}
	}
}

// isCallerDeadline reports whether the deadline of attempt is that of ctx.
func isCallerDeadline(ctx, attempt context.Context) bool {
	own, _ := ctx.Deadline()
	limit, _ := attempt.Deadline()
	return own.Equal(limit)
}

func (c caller) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	s := &stream{ctx: ctx, open: func(request any) (grpc.ClientStream, error) {
		ctx, err := c.withMetadata(ctx, request)
		if err != nil {
			return nil, err
		}
		conn, err := c.connection.getConn()
		if err != nil {
			return nil, err
		}
		opened, err := conn.NewStream(ctx, desc, method, opts...)
		return opened, convertError(ctx, err)
	}}
	var err error
	if desc.ClientStreams {
		s.ClientStream, err = s.open(nil)
	}
	return s, err
}

// A stream with a single request opens only when that is sent, since its metadata names the match.
type stream struct {
	grpc.ClientStream
	ctx  context.Context
	open func(request any) (grpc.ClientStream, error)
}

func (s *stream) SendMsg(request any) (err error) {
	if s.ClientStream == nil {
		if s.ClientStream, err = s.open(request); err != nil {
			return err
		}
	}
	return convertError(s.ctx, s.ClientStream.SendMsg(request))
}

func (s *stream) RecvMsg(response any) error {
	return convertError(s.ctx, s.ClientStream.RecvMsg(response))
}

func withIdempotencyKeys(request proto.Message) proto.Message {
	filled := request.ProtoReflect().New()
	proto.Merge(filled.Interface(), request)
	for _, name := range idempotencyFields {
		if field := filled.Descriptor().Fields().ByName(name); field != nil && !filled.Has(field) {
			filled.Set(field, protoreflect.ValueOfString(NewToken()))
		}
	}
	return filled.Interface()
}

func (c caller) withMetadata(ctx context.Context, request any) (context.Context, error) {
	if !isValidMetadata(c.token) || !isValidMetadata(c.options.APIKey) || !isValidMetadata(c.options.PlayerKey) {
		return nil, errors.New("diktat: a token or key must be at most 256 printable ASCII characters")
	}
	var pairs []string
	// An id that cannot go in metadata is left for the server to refuse.
	if matchRequest, ok := request.(interface{ GetMatchId() string }); ok && isValidMetadata(matchRequest.GetMatchId()) {
		pairs = append(pairs, "diktat-match", matchRequest.GetMatchId())
	}
	if c.token != "" {
		pairs = append(pairs, "authorization", "Bearer "+c.token)
	}
	if c.options.APIKey != "" {
		pairs = append(pairs, "diktat-api-key", c.options.APIKey)
	}
	if c.options.PlayerKey != "" {
		pairs = append(pairs, "diktat-player-key", c.options.PlayerKey)
	}
	return metadata.AppendToOutgoingContext(ctx, pairs...), nil
}
