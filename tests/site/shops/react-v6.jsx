import {
  PayPalCardCvvField,
  PayPalCardExpiryField,
  PayPalCardFieldsProvider,
  PayPalCardNameField,
  PayPalCardNumberField,
  PayPalOneTimePaymentButton,
  PayPalProvider,
  usePayPalCardFieldsOneTimePaymentSession,
} from "@paypal/react-paypal-js/sdk-v6";
import { StrictMode, useEffect } from "react";
import { createRoot } from "react-dom/client";

const components = ["paypal-payments", "card-fields"];

function CardForm() {
  const { submit, submitResponse, error } = usePayPalCardFieldsOneTimePaymentSession();
  useEffect(() => {
    if (submitResponse?.state === "succeeded") capture(submitResponse.data.orderId).then(captured);
    else if (submitResponse || error) note(submitResponse?.data.message ?? error.message);
  }, [submitResponse, error]);
  return (
    <>
      <PayPalCardNameField />
      <PayPalCardNumberField />
      <PayPalCardExpiryField />
      <PayPalCardCvvField />
      <button id="submit" onClick={async () => submit(await create())}>Pay</button>
    </>
  );
}

document.querySelector("#submit").remove();
createRoot(document.querySelector("#pay")).render(
  <StrictMode>
    <PayPalProvider clientId="made-up" environment="production" components={components}>
      <PayPalOneTimePaymentButton
        createOrder={async () => ({ orderId: await create() })}
        onApprove={({ orderId }) => capture(orderId).then(captured)}
        onError={(error) => note(error.message)}
        presentationMode="auto"
      />
      <PayPalCardFieldsProvider>
        <CardForm />
      </PayPalCardFieldsProvider>
    </PayPalProvider>
  </StrictMode>,
);
