"""Which of gRPC's own error logs the server keeps."""

import logging

from grpc._cython import cygrpc


async def test_only_a_failure_to_send_the_final_status_is_dropped_from_the_log(harness, caplog):
    status = cygrpc.SendStatusFromServerOperation((), 0, b"", 0)
    errors = [cygrpc.ExecuteBatchError(f'Failed "execute_batch": {(status,)}'), ValueError("bug")]
    for error in errors:
        logging.getLogger(cygrpc.__name__).error("The handler failed.", exc_info=error)
    logged = [record.exc_info[1] for record in caplog.records if record.name == cygrpc.__name__]
    caplog.clear()
    assert logged == errors[1:]
