package io.oncegate.intercept.rest;

import io.oncegate.RefusedException;
import io.oncegate.http.Problems;
import jakarta.annotation.Priority;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;

/** Answers a refusal as a problem. An app's own mapper goes first. */
@Provider
@Priority(Priorities.USER + 1_000)
public class RefusalMapper implements ExceptionMapper<RefusedException> {
    @Override
    public Response toResponse(RefusedException refused) {
        return Problems.answer(refused).toResponse();
    }
}
