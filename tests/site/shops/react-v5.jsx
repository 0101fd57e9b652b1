import {
  PayPalButtons,
  PayPalCardFieldsForm,
  PayPalCardFieldsProvider,
  PayPalScriptProvider,
  usePayPalCardFields,
} from "@paypal/react-paypal-js";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

const callbacks = {
  createOrder: create,
  onApprove: ({ orderID }) => capture(orderID).then(captured),
  onError: (error) => note(error.message),
};

function Submit() {
  const { cardFieldsForm } = usePayPalCardFields();
  return <button id="submit" onClick={() => cardFieldsForm.submit()}>Pay</button>;
}

document.querySelector("#submit").remove();
createRoot(document.querySelector("#pay")).render(
  <StrictMode>
    <PayPalScriptProvider options={{ clientId: "made-up", components: "buttons,card-fields" }}>
      <PayPalButtons {...callbacks} />
      <PayPalCardFieldsProvider {...callbacks}>
        <PayPalCardFieldsForm />
        <Submit />
      </PayPalCardFieldsProvider>
    </PayPalScriptProvider>
  </StrictMode>,
);
