package diktat

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

// An Error is a call that the server refused, or that never got an answer.
type Error struct {
	// Code is the gRPC status.
	Code codes.Code
	// Reason is why the server refused: unspecified if it never answered, or is newer than this client.
	Reason diktatv1.ErrorReason
	// Message is a sentence in English.
	Message string
	// Facts are the values that Message mentions, for localization.
	Facts map[string]string
	// Retryable is whether the same call may succeed later. The client has already retried such a call.
	Retryable bool
}

func (e *Error) Error() string {
	if e.Reason == diktatv1.ErrorReason_ERROR_REASON_UNSPECIFIED {
		return fmt.Sprintf("%v: %s", e.Code, e.Message)
	}
	return fmt.Sprintf("%v: %s", e.Reason, e.Message)
}

// GRPCStatus lets [status.Code] read the error.
func (e *Error) GRPCStatus() *status.Status {
	return status.New(e.Code, e.Message)
}

// ReasonOf returns why the server refused, or the unspecified reason if err is no refusal.
func ReasonOf(err error) diktatv1.ErrorReason {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Reason
	}
	return diktatv1.ErrorReason_ERROR_REASON_UNSPECIFIED
}

// convertError converts a gRPC status to an *Error, or returns the error of ctx if that is done.
func convertError(ctx context.Context, err error) error {
	s, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure := &Error{Code: s.Code(), Message: s.Message()}
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetDomain() == "diktat" {
			failure.Reason = diktatv1.ErrorReason(diktatv1.ErrorReason_value[info.GetReason()])
			failure.Facts = info.GetMetadata()
			failure.Retryable = s.Code() == codes.Unavailable || s.Code() == codes.ResourceExhausted
			return failure
		}
	}
	switch s.Code() {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Unknown, codes.Internal:
		failure.Retryable = !strings.Contains(s.Message(), "failed to verify certificate")
	}
	return failure
}

func newUnavailableError(message string) *Error {
	return &Error{Code: codes.Unavailable, Message: message, Retryable: true}
}
