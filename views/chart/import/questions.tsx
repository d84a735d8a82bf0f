import { useRef, useState } from "preact/hooks";
import { Button } from "../../shared/components.tsx";
import { count } from "../../shared/format.ts";
import type { ImportPlan, Options, Question } from "../tools.gen.ts";
import { getAnswer, withAnswer } from "./options.ts";
import type { Session } from "./session.ts";

const getQuestionKey = ({ argument, column = "" }: Question) => `${argument} ${column}`;

const maxOpenQuestions = 3;

/**
 * Returns the questions to show, and the count of the rest. An answered question stays visible, so that its answer
 * can be changed.
 */
export function useQuestions(plan: ImportPlan | null, answers: Options) {
  const asked = useRef(new Map<string, Question>()).current;
  const open = plan?.questions.slice(0, maxOpenQuestions) ?? [];
  for (const question of open) asked.set(getQuestionKey(question), question);
  return {
    questions: [...asked.values()].filter(
      (question) => open.includes(question) || getAnswer(answers, question) !== undefined,
    ),
    more: plan ? plan.questions.length - open.length + plan.more_questions : 0,
  };
}

export function Questions({ questions, more, session }: { questions: Question[]; more: number; session: Session }) {
  return (
    <>
      {questions.map((question) => (
        <QuestionField key={getQuestionKey(question)} question={question} session={session} />
      ))}
      {more > 0 && (
        <p class="soft small">
          After these: {count(more, "more question")}. To answer for all numbers or dates at once, open How the file is
          read.
        </p>
      )}
    </>
  );
}

function QuestionField({ question, session: { answers, edit } }: { question: Question; session: Session }) {
  const [collapsed, setCollapsed] = useState(false);
  const answer = getAnswer(answers, question);
  const chosen = question.choices.filter(({ value }) => value === answer);
  const shown = collapsed && chosen.length > 0 ? chosen : question.choices;

  function choose(value: string, radio: HTMLElement) {
    // Arrow keys select each radio that they pass, so a long list collapses only for a pointer.
    setCollapsed(question.choices.length > 3 && !radio.matches(":focus-visible"));
    edit({ answers: withAnswer(answers, question, value) });
  }

  return (
    <fieldset class={answer === undefined ? "question open" : "question"}>
      <legend>{question.text}</legend>
      <div class="choices">
        {shown.map(({ value, label }) => (
          <label key={value}>
            <input
              type="radio"
              name={getQuestionKey(question)}
              checked={value === answer}
              onChange={(event) => choose(value, event.currentTarget)}
            />
            <bdi>{label}</bdi>
          </label>
        ))}
        {shown === chosen && (
          <Button variant="quiet" onClick={() => setCollapsed(false)}>
            Change
          </Button>
        )}
      </div>
    </fieldset>
  );
}
