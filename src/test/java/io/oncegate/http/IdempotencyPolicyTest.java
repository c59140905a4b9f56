package io.oncegate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.oncegate.Refusal;
import io.oncegate.RefusedException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdempotencyPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "200,false,STORE",
        "402,false,STORE",
        "409,false,STORE",
        "500,true,STORE",
        "400,false,RELEASE",
        "429,true,RELEASE",
        "503,true,RELEASE",
        "503,false,UNKNOWN",
        "502,true,UNKNOWN",
        "504,false,UNKNOWN",
        "409,true,UNKNOWN"
    })
    void anAnswerSaysWhetherTheWorkWasDone(int status, boolean retryAfter, Ending expected) {
        Answer answer = new Answer(status, List.of(), "no".getBytes(UTF_8));
        assertThat(IdempotencyPolicy.DEFAULT.endingOf(retryAfter ? answer.with("retry-after", "1") : answer))
                .isEqualTo(expected);
    }

    @Test
    void oncegatesOwn503FreesNoKey() {
        Answer own = Problems.answer(new RefusedException(Refusal.STORE_UNAVAILABLE, "Not now"));
        assertThat(IdempotencyPolicy.DEFAULT.endingOf(own)).isEqualTo(Ending.UNKNOWN);
    }
}
